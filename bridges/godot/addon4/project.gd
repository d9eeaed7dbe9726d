extends RefCounted
# What the project's own files say about it.

const _Files = preload("files.gd")
const MOST_RESOURCES := 200
# What a game does if a script of its own has such words, or its input map such a button.
const HABITS := {
	"edit_tiles": "set_cell|erase_cell",
	"ask_if_on_screen": "is_on_screen",
	"read_clock": r"Time\.get_ticks|_from_system|Thread\b",  # in a way that has no stand-in
	"read_clicks": "InputEventMouse|InputEventScreen|[Mm]ouse_?[Pp]osition|MOUSE_BUTTON_",
	"read_pointer":
	r"[Mm]ouse_?[Pp]osition|InputEventMouseMotion|ScreenDrag|vent\.(global_)?position",
	"right_click": r'MOUSE_BUTTON_RIGHT|MouseButton\.Right|button_index == 2|"button_index":2\b',
	"double_click": 'double_click(?!")|DoubleClick|item_activated',
	"scroll": r'MOUSE_BUTTON_WHEEL|MouseButton\.Wheel|"button_index":[45]\b',
	"pick": "(?<!parse_)input_event|mouse_entered|MouseEntered|_InputEvent|InputEvent [+]=",
	"save": "user://",
}
const OF_ADDONS_TOO := ["edit_tiles", "ask_if_on_screen", "pick", "save"]

static var _named_path := RegEx.create_from_string(r"(?<!load\()[\"']((?:res://|\.\./)[^\"'\n]*)")
static var _is_read := false
static var _unseen := {}  # the patterns of the habits that it has not shown
static var _shared: Array[Resource] = []


static func does(habit: String) -> bool:
	_read()
	return habit not in _unseen


static func window_size() -> Vector2i:
	return Vector2i(
		ProjectSettings.get_setting("display/window/size/viewport_width"),
		ProjectSettings.get_setting("display/window/size/viewport_height")
	)


# What outlives a scene: scripts with static variables, and resource files that have a script.
static func shared_resources() -> Array[Resource]:
	_read()
	return _shared


static func _files_under(folder: String, skipped := []) -> PackedStringArray:
	var paths := PackedStringArray()
	for name in DirAccess.get_files_at(folder):
		paths.append(folder.path_join(name))
	for name in DirAccess.get_directories_at(folder):
		if name not in skipped:
			paths.append_array(_files_under(folder.path_join(name), skipped))
	return paths


static func _read() -> void:
	if _is_read:
		return
	_is_read = true
	for habit: String in HABITS:
		_unseen[habit] = RegEx.create_from_string(HABITS[habit])
	var was_printing := Engine.print_error_messages
	Engine.print_error_messages = false  # the game may never load a file that is broken
	_note_habits(
		FileAccess.get_file_as_string("res://project.godot"),
		["read_clicks", "right_click", "scroll"]
	)
	for path in _files_under("res://", ["uncheese", ".godot"]):
		var is_in_addon := path.begins_with("res://addons/")
		if path.get_extension() == "cs" and not is_in_addon:
			_unseen.erase("read_clock")
		if path.get_extension() == "tscn" and "pick" in _unseen:  # the editor connects signals too
			_note_habits(FileAccess.get_file_as_string(path), ["pick"])
		# An add-on's files may be for the editor alone.
		if (
			path.get_extension() in ["gd", "cs", "tres"]
			and (not is_in_addon or ResourceLoader.has_cached(path))
		):
			_read_file(path, is_in_addon)
	Engine.print_error_messages = was_printing


static func _note_habits(text: String, habits: Array) -> void:
	for habit: String in habits:
		if habit in _unseen and _unseen[habit].search(text):
			_unseen.erase(habit)


static func _read_file(path: String, is_in_addon: bool) -> void:
	var text := FileAccess.get_file_as_string(path)
	_note_habits(text, OF_ADDONS_TOO if is_in_addon else _unseen.keys())
	for named in _named_path.search_all(text):
		_Files.expect(named.get_string(1))
	var is_shared := "\nstatic var " in text or "\nscript = ExtResource" in text
	var resource := load(path) if is_shared and _shared.size() < MOST_RESOURCES else null
	if resource:
		_shared.append(resource)
