"""The audit as text, JSON, SARIF, JUnit XML and a page. Each takes files one at a time."""
