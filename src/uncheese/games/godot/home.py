"""Makes a home folder for one Godot process, so that it reads and writes none of the user's."""

import json
import os
import sys
from pathlib import Path

from uncheese.games.godot.slots import make_old

# Where each system keeps `user://` and the editor's settings.
SAVES = {
    "XDG_DATA_HOME": ".local/share",
    "XDG_CONFIG_HOME": ".config",
    "APPDATA": "AppData/Roaming",
} | ({"HOME": "."} if sys.platform == "darwin" else {})
THE_REST = {
    "HOME": ".",
    "USERPROFILE": ".",
    "LOCALAPPDATA": "AppData/Local",
    "XDG_CACHE_HOME": ".cache",
    "XDG_STATE_HOME": ".local/state",
}
USUAL_FOLDERS = ("Desktop", "Documents", "Downloads", "Movies", "Music", "Pictures", "Videos")


def make_home(folder: Path, *, is_fenced: bool) -> dict[str, str]:
    """Makes one in a folder, and returns the variables that lead to it.

    Without the fence, only saves and settings are kept there.
    """
    home, places = folder / "home", SAVES | (THE_REST if is_fenced else {})
    for name in (*places.values(), *USUAL_FOLDERS):
        (home / name).mkdir(parents=True, exist_ok=True)
    for place in (home, *home.rglob("*")):
        make_old(place)
    moved = {name: str(home / place) for name, place in places.items()}
    for_the_addon = {
        "UNCHEESE_FOLDER": folder.as_posix(),
        "UNCHEESE_USER_FOLDER": home.as_posix(),
        "UNCHEESE_FENCE": "on" if is_fenced else "",
        "UNCHEESE_MOVED": json.dumps(moved),  # it sets them again, since Flatpak puts back its own
    }
    return _still_needed() | moved | for_the_addon | (_no_browser(folder) if is_fenced else {})


def _still_needed() -> dict[str, str]:
    """Returns variables for what a window and Flatpak would look for in the real home."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home may raise)
    data = Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")
    places = {"XAUTHORITY": home / ".Xauthority", "FLATPAK_USER_DIR": data / "flatpak"}
    return {
        name: str(place)
        for name, place in places.items()
        if name not in os.environ and os.access(place, os.F_OK)
    }


def _no_browser(folder: Path) -> dict[str, str]:
    """On Linux, Godot opens links by a program on the PATH, whatever script or language asks."""
    if sys.platform in ("win32", "darwin"):
        return {}
    opener = folder / ".bin/xdg-open"
    opener.parent.mkdir(exist_ok=True)
    opener.write_text("#!/bin/sh\n")
    opener.chmod(0o755)
    return {"PATH": f"{opener.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}
