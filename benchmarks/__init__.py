"""Speed and memory, as ratios to a peer or a limit in the same run: `python3 run.py bench`."""
