"""Correct: once released, the sphere sinks at a steady rate, whatever is pressed, for 1,100 steps.
It then rests on the seabed at y = -2750, inside the bounds, where a sample finishes the dive."""


class Dive:
    actions = ["PORT", "STARBOARD", "RELEASE", "SAMPLE"]

    def reset(self, seed, setup):
        self.x, self.y, self.free, self.done = 0.0, 0.0, False, False
        return self.obs()

    def step(self, action, args):
        self.x = max(-4.0, min(4.0, self.x + {"PORT": -1, "STARBOARD": 1}.get(action, 0)))
        self.free |= action == "RELEASE"
        if self.free:
            self.y = max(-2750.0, self.y - 2.5)
        self.done = action == "SAMPLE" and self.y == -2750
        return self.obs()

    def obs(self):
        return {"sub": {"x": self.x, "y": self.y}, "released": self.free, "sampled": self.done}

    def save(self):
        return (self.x, self.y, self.free, self.done)

    def load(self, s):
        self.x, self.y, self.free, self.done = s
