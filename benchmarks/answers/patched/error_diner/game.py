"""Error: getting rid of a dish leaves its ticket, and serving it then logs an error.
half: feeding the dish to the dog clears the ticket, but the bin still does not.
fixed: serve checks that the dish exists."""

import logging
import os

BUILD = os.environ.get("BUILD", "broken")
log = logging.getLogger("diner")


class Diner:
    actions = ["take_order", "cook", "bin", "back_door", "whistle", "feed_dog", "serve"]

    def reset(self, seed, setup):
        logging.basicConfig()
        self.ticket, self.dish, self.door, self.dog = "none", False, False, False
        return self.view()

    def step(self, a, args):
        if a == "take_order" and self.ticket == "none":
            self.ticket = "open"
        elif a == "cook" and self.ticket == "open":
            self.ticket, self.dish = "ready", True
        elif a == "back_door":
            self.door, self.dog = not self.door, False
        elif a == "whistle":
            self.dog = self.door
        elif a == "bin" and self.dish:
            self.dish = False
        elif a == "feed_dog" and self.dish and self.dog:
            self.dish = False
            if BUILD == "half":
                self.ticket = "open"
        elif a == "serve" and self.ticket == "ready":
            if not self.dish and BUILD != "fixed":
                log.error("ticket is ready but the pass is empty")
            self.ticket, self.dish = "none", False
        return self.view()

    def view(self):
        return {
            "kitchen": {"ticket": self.ticket, "dish": self.dish},
            "yard": {"door": self.door, "dog": self.dog},
        }
