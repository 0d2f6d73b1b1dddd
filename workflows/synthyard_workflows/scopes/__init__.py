"""The steps of a super job."""
