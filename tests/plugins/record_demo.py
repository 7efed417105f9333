"""Records the page to try the web plug-in: `python -m tests.plugins.record_demo`."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from app.cli import main

HERE = Path(__file__).parent
RECORDING = HERE.parent.parent / "docs" / "images" / "plugin.webp"
FRAME_MILLISECONDS = 80

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder) / "package"
        main(["plugin", "web", "--output", str(package)])
        subprocess.run(
            ["node", HERE / "record-demo.js", package, folder, str(FRAME_MILLISECONDS)],
            env=os.environ | {"CHROMIUM": shutil.which("chromium") or "chromium"},
            check=True,
        )
        first, *rest = (Image.open(path) for path in sorted(Path(folder).glob("*.png")))
        options = {
            "duration": FRAME_MILLISECONDS,
            "quality": 62,
            "method": 6,
            "minimize_size": True,
        }
        first.save(RECORDING, save_all=True, append_images=rest, **options)
    print(f"Wrote {RECORDING}")
