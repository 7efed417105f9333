"""A small game. Run with WASD or the arrows. Click a fox to greet it, or the wall to break it.

With no display, it plays for a moment by itself and saves game.png.
"""

from typing import Any

import glfw
import moderngl
import numpy as np
from PIL import Image

from app.sample import sample_model_path
from meshcore import Bounds, DynamicMesh, Material, compose, load_model
from renderer import Camera, Leader, Renderer, Scene, Sun

SIZE, SKY, SPEED = (1024, 576), (0.62, 0.78, 0.94), 4.5
KEYS = {glfw.KEY_W: (0, -1), glfw.KEY_S: (0, 1), glfw.KEY_A: (-1, 0), glfw.KEY_D: (1, 0)}
KEYS |= {
    glfw.KEY_UP: (0, -1),
    glfw.KEY_DOWN: (0, 1),
    glfw.KEY_LEFT: (-1, 0),
    glfw.KEY_RIGHT: (1, 0),
}
FACES = np.array(
    [[0, 2, 3, 1], [4, 5, 7, 6], [0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3]]
)
CUBE = DynamicMesh(Bounds([-0.5] * 3, [0.5] * 3).corners(), FACES[:, [0, 1, 2, 0, 2, 3]].ravel())
rng = np.random.default_rng(3)


def turn(angles: Any) -> Any:
    """Quaternions for turns about the vertical, in radians."""
    half = np.asarray(angles)[..., None] / 2
    return np.concatenate((np.sin(half) * (0, 1, 0), np.cos(half)), axis=-1)


class Game:
    def __init__(self) -> None:
        self.scene = scene = Scene()
        scene.sun = Sun((-0.6, -0.8, -0.45), shadow_distance=45)
        self.blocks(compose([(0, -0.5, 0)], scale=(900, 1, 900)), (0.14, 0.33, 0.07), "the grass")
        slabs = [(x, 0, z) for x in (-1, 0, 1) for z in range(-30, 9)]
        self.blocks(compose(slabs, scale=(0.92, 0.06, 0.92)), (0.5, 0.46, 0.38), "the path")
        trees = rng.uniform((-70, 0, -110), (70, 0, 30), (700, 3))
        trees = trees[np.abs(trees[:, 0]) > 9]
        facing = turn(rng.uniform(0, 6, len(trees)))
        for y, size, color in (
            (0.9, (0.45, 1.8, 0.45), (0.2, 0.1, 0.05)),
            (2.6, (2.6, 1.7, 2.6), (0.06, 0.26, 0.08)),
            (3.9, (1.6, 1.1, 1.6), (0.1, 0.34, 0.09)),
        ):
            self.blocks(compose(trees + (0, y, 0), facing, size), color, "a tree")

        courses = [(x + y % 2 / 2 - 0.25, y + 0.5, -7) for y in range(6) for x in range(-4, 5)]
        self.bricks = np.array(courses) * (0.8, 0.4, 1)
        self.speeds, self.spins = np.zeros_like(self.bricks), rng.normal(0, 0.06, len(courses))
        self.wall = self.blocks(compose(self.bricks), (0.55, 0.16, 0.09), "the wall")

        fox = load_model(sample_model_path()).in_place()
        spots = [(side * x, 0, z) for side in (-1, 1) for x in (4.8, 6.6) for z in range(-26, 0, 3)]
        places = spots + rng.normal(0, 0.35, (len(spots), 3)) * (1, 0, 1)
        self.crowd = scene.add_many(fox, compose(places, turn(-0.9 * np.sign(places[:, 0])), 0.85))
        self.crowd.tint, self.crowd.data = rng.uniform(0.55, 1.1, (len(spots), 3)), "a fox"
        self.phases, self.greeted = rng.uniform(0, 3, len(spots)), np.full(len(spots), -9.0)

        self.player = scene.add(fox)
        self.player.data = "you"
        sizes = [(0.03, 0.09, 0.8), (0.05, 0.26, 0.05), (0.05, 0.05, 0.24)]  # blade, guard, grip
        pieces = compose([(0, 0, 0.5), (0, 0, 0.1), (0, 0, 0)], scale=sizes)
        self.sword = self.blocks(pieces, (1, 1, 1), "your sword")
        self.sword.tint = [(0.85, 0.9, 1), (0.9, 0.6, 0.1), (0.15, 0.07, 0.03)]
        self.sword.bounds_source = Leader(self.player, joint="hand.R")

        self.place, self.velocity, self.focus = np.zeros((3, 3))
        self.time, self.heading, self.news = 0.0, 2.4, "click something"

    def blocks(self, transforms: Any, color: tuple[float, ...], name: str) -> Any:
        blocks = self.scene.add_many(CUBE, transforms, material=Material(color))
        blocks.tint, blocks.data = rng.uniform(0.7, 1.15, (len(blocks), 1)).repeat(3, 1), name
        return blocks

    def step(self, seconds: float, x: float, z: float) -> None:
        """Move time on, with the player steering toward `x` and `z`."""
        self.time += seconds
        ease = 1 - np.exp(-8 * seconds)
        wanted = SPEED * np.array((x, 0, z)) / (np.hypot(x, z) or 1)
        self.velocity += (wanted - self.velocity) * ease
        if (speed := np.linalg.norm(self.velocity)) > 0.01:
            self.heading = np.arctan2(self.velocity[0], self.velocity[2])
            reach, me = 0.6 + float(speed) * seconds, [self.player, self.sword]
            if not self.scene.raycast(self.place + (0, 1, 0), self.velocity, reach, ignore=me):
                self.place += self.velocity * seconds
        self.focus += (self.place - self.focus) * ease  # the camera trails a little
        self.player.transform = compose(self.place, turn(self.heading))
        self.player.set_pose("idle", self.time, loop=True)
        # The fox has no run cycle, so this swings to and fro between two strides of its dash.
        self.player.blend("dash", 0.69 + 0.15 * np.sin(13 * self.time), min(speed / SPEED, 1))

        since = self.time - self.greeted
        self.crowd.set_pose("idle", self.time + self.phases, loop=True)
        self.crowd.blend("puff", since, np.clip(4 * np.minimum(since, 3 - since), 0, 1))

        is_flying = self.speeds.any(axis=1)
        self.speeds[is_flying, 1] -= 9.8 * seconds
        self.bricks += self.speeds * seconds
        self.spins += self.speeds[:, 0] * seconds
        self.speeds[self.bricks[:, 1] < 0.19] = 0
        self.bricks[:, 1] = np.maximum(self.bricks[:, 1], 0.19)
        self.wall.set_transforms(compose(self.bricks, turn(self.spins), (0.8, 0.39, 0.5)))

    def camera(self, size: tuple[int, int]) -> Camera:
        eye, target = self.focus + (1.2, 3.0, 5.6), self.focus + (0, 1.2, -2)
        return Camera.perspective(eye, target, fov=50, aspect=size[0] / size[1])

    def click(self, gl: Renderer, x: float, y: float) -> None:
        if (hit := gl.pick(self.scene, self.camera(gl.size), x, y)) is None:
            return
        self.news = f"{hit.thing.data}, {hit.distance:.1f} m away"
        if hit.thing.crowd == self.crowd:
            self.greeted[hit.thing.index] = self.time
        elif hit.thing.crowd == self.wall:
            away = self.bricks - hit.point
            is_loose = np.hypot(away[:, 0], np.minimum(away[:, 1], 0)) < 1.7
            self.speeds[is_loose] = (away * 1.5 + rng.normal((0, 4, -2), 1, away.shape))[is_loose]
            self.news = f"{is_loose.sum()} bricks fly"


def play(game: Game, window: Any) -> None:
    glfw.make_context_current(window)
    glfw.swap_interval(1)
    glfw.set_input_mode(window, glfw.STICKY_KEYS, True)  # so that a slow frame misses no key
    ctx, clicks = moderngl.create_context(), []

    def on_button(_window: Any, _button: int, action: int, _modifiers: int) -> None:
        if action == glfw.PRESS:
            clicks.append(glfw.get_cursor_pos(window))

    glfw.set_mouse_button_callback(window, on_button)
    with Renderer(ctx, background=SKY) as gl:
        while not (glfw.window_should_close(window) or glfw.get_key(window, glfw.KEY_ESCAPE)):
            seconds = min(glfw.get_time(), 0.1)
            glfw.set_time(0)
            held = [way for key, way in KEYS.items() if glfw.get_key(window, key)]
            game.step(seconds, *np.sum([(0, 0), *held], axis=0))
            ctx.screen.viewport = 0, 0, *glfw.get_framebuffer_size(window)
            stats = gl.draw(game.scene, game.camera(gl.size))
            glfw.swap_buffers(window)
            title = f"{game.news} | at {game.place[0]:z.0f}, {game.place[2]:z.0f}"
            glfw.set_window_title(window, f"{title} | {stats.drawn} drawn, {stats.culled} culled")
            glfw.poll_events()
            while clicks:  # in points, which on a dense screen are several pixels each
                game.click(gl, *np.multiply(clicks.pop(), gl.size) / glfw.get_window_size(window))


def play_by_itself(game: Game) -> None:
    with Renderer.headless(SIZE, background=SKY) as gl:
        for frame in range(40):
            game.step(1 / 30, 0.2 * (frame > 19), -(frame > 19))
            if frame == 27:
                game.click(gl, *game.camera(SIZE).project((-1, 1.4, -7), SIZE)[:2])
        gl.draw(game.scene, game.camera(SIZE))
        Image.fromarray(gl.read_pixels()).save("game.png")
    print(f"No window could be opened, so see game.png: {game.news}.")


if __name__ == "__main__":
    glfw.ERROR_REPORTING = "ignore"
    glfw.init()
    glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
    glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
    glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
    glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
    if window := glfw.create_window(*SIZE, "Game", None, None):
        play(Game(), window)
    else:
        play_by_itself(Game())
    glfw.terminate()
