extends RefCounted
# What the project's own files say about it.

const _Files = preload("files.gd")
const MOST_RESOURCES := 200
const CLOCK_WORDS := ["_from_system", "Time.get_ticks", "Thread", "load_threaded"]

static var _named_path := RegEx.create_from_string(r"(?<!load\()[\"']((?:res://|\.\./)[^\"'\n]*)")
static var _is_read := false
static var _edits_tiles := false
static var _reads_clock := false
static var _asks_if_on_screen := false
static var _shared: Array[Resource] = []


static func edits_tiles() -> bool:
	_read()
	return _edits_tiles


# Whether it may tell how fast it is played, in a way for which there is no stand-in.
static func reads_clock() -> bool:
	_read()
	return _reads_clock


static func asks_if_on_screen() -> bool:
	_read()
	return _asks_if_on_screen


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
	var was_printing := Engine.print_error_messages
	Engine.print_error_messages = false  # the game may never load a file that is broken
	for path in _files_under("res://", ["uncheese", ".godot"]):
		var is_in_addon := path.begins_with("res://addons/")
		_reads_clock = _reads_clock or (path.get_extension() == "cs" and not is_in_addon)
		# An add-on's files may be for the editor alone.
		if (
			path.get_extension() in ["gd", "tres"]
			and (not is_in_addon or ResourceLoader.has_cached(path))
		):
			_read_file(path, is_in_addon)
	Engine.print_error_messages = was_printing


static func _read_file(path: String, is_in_addon: bool) -> void:
	var text := FileAccess.get_file_as_string(path)
	_edits_tiles = _edits_tiles or "set_cell" in text or "erase_cell" in text
	_asks_if_on_screen = _asks_if_on_screen or "is_on_screen" in text
	_reads_clock = _reads_clock or (not is_in_addon and CLOCK_WORDS.any(text.contains))
	for named in _named_path.search_all(text):
		_Files.expect(named.get_string(1))
	var is_shared := "\nstatic var " in text or "\nscript = ExtResource" in text
	var resource := load(path) if is_shared and _shared.size() < MOST_RESOURCES else null
	if resource:
		_shared.append(resource)
