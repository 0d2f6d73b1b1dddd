"""The built-in agents, their tools, and the base of the LangGraph providers."""
