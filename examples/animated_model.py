"""A character dashes out of its rest-pose box. Live bounds keep it; fixed ones lose it."""

from PIL import Image

from app.sample import sample_model_path
from meshcore import load_model
from renderer import Camera, Fixed, Live, Renderer, Scene

model = load_model(sample_model_path())
scene = Scene()
fox = scene.add(model)
fox.set_pose("dash", 1.2)

middle = fox.pose.bounds().center
camera = Camera.perspective(eye=middle + (2.2, 0.3, 0), target=middle)

with Renderer.headless((640, 360)) as gl:
    for source in (Fixed(), Live()):
        fox.bounds_source = source
        print(gl.draw(scene, camera).visibility.explain(fox))
    Image.fromarray(gl.read_pixels()).save("dash.png")
