"""Synthyard beside Temporal, DBOS and bare LangGraph, and beside itself at other sizes."""
