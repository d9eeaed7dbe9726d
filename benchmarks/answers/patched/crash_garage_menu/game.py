"""Crash: scrap the last car in the list, and the cursor points past its end when you open the
details.
half: a news screen and a profile screen come first, and the garage moves down the main menu.
fixed: upstream, scrapping clamps the cursor.
"""

import os

BUILD = os.environ.get("BUILD", "broken")
MAIN = ["race", "store", "options", "garage"] if BUILD == "half" else ["race", "garage", "options"]


class Game:
    actions = ["UP", "DOWN", "OK", "BACK", "SCRAP"]

    def reset(self, seed, setup):
        self.screen, self.cursor, self.cars, self.t = (
            "title",
            0,
            ("mini", "coupe", "van", "buggy"),
            0,
        )
        self.text = "Press OK"
        return self.state()

    def rows(self):
        return {"main": MAIN, "garage": self.cars, "profile": ["delete", "new", "continue"]}.get(
            self.screen, [""]
        )

    def go(self, screen):
        self.screen, self.cursor, self.text = screen, 0, screen.title()

    def step(self, action, args):
        self.t += 1
        s = self.screen
        if action == "UP":
            self.cursor = max(0, self.cursor - 1)
        elif action == "DOWN":
            self.cursor = min(len(self.rows()) - 1, self.cursor + 1)
        elif action == "BACK":
            self.go("main" if s in MAIN else "title")
        elif action == "SCRAP":
            if s == "garage" and len(self.cars) > 1:
                self.cars = self.cars[: self.cursor] + self.cars[self.cursor + 1 :]
                if BUILD == "fixed":
                    self.cursor = min(self.cursor, len(self.cars) - 1)
        elif s == "title":
            self.go("news" if BUILD == "half" else "main")
        elif s == "news":
            self.go("profile")
        elif s == "profile" and self.cursor == 2:
            self.go("main")
        elif s == "main":
            self.go(MAIN[self.cursor])
        elif s == "garage":
            self.text = "Details of " + self.cars[self.cursor]
        return self.state()

    def state(self):
        return {
            "screen": self.screen,
            "cursor": self.cursor,
            "cars": list(self.cars),
            "text": self.text,
            "attract_frame": self.t % 24,
        }
