"""Changes the project settings of a copy."""

import re

from uncheese.games.godot.project import ADDON

# The calls that are rewritten have no static type, which a project may have made an error.
# Under Flatpak, only its own name keeps `user://` from the real one until the first autoload.
OVERRIDES = """
[debug]
file_logging/enable_file_logging.pc=false
gdscript/warnings/unsafe_call_argument=0
gdscript/warnings/unsafe_cast=0
gdscript/warnings/unsafe_method_access=0
gdscript/warnings/unsafe_property_access=0
[navigation]
avoidance/thread_model/avoidance_use_multiple_threads=false
world/map_use_async_iterations=false
world/region_use_async_iterations=false
[physics]
2d/run_on_separate_thread=false
3d/run_on_separate_thread=false
[application]
config/use_custom_user_dir=true
config/custom_user_dir_name="uncheese-game"
run/flush_stdout_on_print=true
run/low_processor_mode=false
run/max_fps=0
"""
FIRST_AUTOLOAD = f'[autoload]\nUncheeseFirst="res://{ADDON}/first.gd"\n'
LAST_AUTOLOAD = f'[autoload]\nUncheese="res://{ADDON}/automatic/starter.gd"\n'
NO_BLENDER = "\n[filesystem]\nimport/blender/enabled=false\n"  # or Godot would import nothing


def project_settings(own: str, *, has_blender: bool) -> str:
    """Returns the text of project.godot, which alone can add an autoload before the game's."""
    section = re.search(r"^\[\w|\Z", own, re.M)
    assert section
    head, rest = own[: section.start()], own[section.start() :]
    return f"{head}\n{FIRST_AUTOLOAD}{rest}{'' if has_blender else NO_BLENDER}"


def overrides(own: str, *, is_automatic: bool) -> str:
    """Returns the text of override.cfg."""
    return own + OVERRIDES + (LAST_AUTOLOAD if is_automatic else "")
