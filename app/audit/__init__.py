"""What an audit is told to do: its configuration, its recorded fixes, and the plan from both."""
