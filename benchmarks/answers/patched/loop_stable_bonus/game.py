"""Loop: the welcome bonus for joining the riding club is paid again after each resignation.
half: the menu gains a row at its top and a different order, so the old presses go astray.
fixed: the bonus is paid once; the menu is ALSO the new one."""

import os

BUILD = os.environ.get("BUILD", "broken")
MENU = (
    ["Join", "Resign", "Groom", "Work"]
    if BUILD == "broken"
    else ["News", "Groom", "Join", "Work", "Rules", "Resign"]
)


class Club:
    actions = ["UP", "DOWN", "A"]

    def reset(self, seed, setup):
        self.row, self.member, self.paid, self.rosettes, self.day = 0, False, False, 0, 1
        return self.screen()

    def step(self, button, args):
        item = MENU[self.row]
        if button != "A":
            self.row = max(0, min(len(MENU) - 1, self.row + (1 if button == "DOWN" else -1)))
        elif item == "Join" and not self.member:
            if not (BUILD == "fixed" and self.paid):
                self.rosettes += 5
            self.member = self.paid = True
        elif item == "Resign":
            self.member = False
        elif item == "Work":
            self.rosettes += 1
            self.day += 1
        return self.screen()

    def screen(self):
        return {
            "highlight": MENU[self.row],
            "profile": {"member": self.member, "rosettes": self.rosettes},
            "day": self.day,
        }
