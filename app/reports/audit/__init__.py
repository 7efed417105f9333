"""The audit in the terminal, as JSON and as a page. Each takes files one at a time."""
