extends RefCounted
# Saves and restores the files that the game has changed, in its home and its copy of the project.
#
# It reads only those whose time differs from that at the start. What a file held then is in the
# mirror that the copy was made from. A path here is relative to `root`.
#
# Asking for a time takes some microseconds, and a search takes many snapshots. So those look only
# where the game is likely to write, and a reset looks everywhere.

enum { GONE, FOLDER }  # what a path may be, besides the bytes of a file

const COPY := "/files"
# What the engine and uncheese keep for themselves.
const NOT_THE_GAMES := (
	r"\.(import|uid)$|/(\.godot|addons/uncheese|logs/godot.*\.log|\.pipe-\w+|\.bin)$"
	+ r"|/(\w*shader_cache\w*|vulkan|objectdb_snapshots|fontconfig|nvidia)$"
)

# The folder that holds all that this process may change.
static var root := ""

static var _not_the_games := RegEx.create_from_string(NOT_THE_GAMES)
static var _is_folder := {}  # for each path that was there at the start
static var _times := {}  # of the same
static var _writable := {}  # all but scripts and imported assets, which no game writes unnamed
static var _likely := {}  # the home, what scripts name, and what has been written before


# Call it before the game writes anything. A game that uncheese did not start moves its user://.
static func watch() -> void:
	if root:
		return
	root = OS.get_environment("UNCHEESE_FOLDER")
	var is_attached := root == ""
	if is_attached:
		root = _move_user_folder()
	_note("", true)
	if is_attached:
		write({}, true)  # an earlier process may have had this id


# Takes note of a path that a script names, or of the folder that such a path begins with.
static func expect(named: String) -> void:
	var whole := ProjectSettings.globalize_path("res://").path_join(named.trim_prefix("res://"))
	_watch_closely(whole.simplify_path().trim_prefix(root))


static func read(is_thorough := false) -> Dictionary:
	var changes := {}
	for path: String in (_writable if is_thorough else _likely).keys():
		if FileAccess.get_modified_time(root + path) != _times[path]:
			_likely[path] = true
			_compare(path, changes)
	return changes


static func write(saved: Dictionary, is_thorough := false) -> void:
	var now := read(is_thorough)
	var paths := now.merged(saved).keys()
	paths.sort()
	var to_make := {}
	for path: String in paths:
		var wanted = saved[path] if path in saved else _original(path)
		if path not in now or typeof(now[path]) != typeof(wanted) or now[path] != wanted:
			to_make[path] = wanted
	var inner_first := to_make.keys()
	inner_first.reverse()
	for path: String in inner_first:
		if not to_make[path] is PackedByteArray or is_same(now.get(path), FOLDER):
			DirAccess.remove_absolute(root + path)
	for path: String in to_make:
		_watch_closely(path)
		if to_make[path] is PackedByteArray:
			FileAccess.open(root + path, FileAccess.WRITE).store_buffer(to_make[path])
		elif to_make[path] == FOLDER:
			DirAccess.make_dir_recursive_absolute(root + path)


static func _watch_closely(path: String) -> void:
	while path.begins_with(COPY) and path not in _times:
		path = path.get_base_dir()
	if path in _times and path not in _likely:
		_likely[path] = true
		_writable[path] = true
		for each: String in _entries_of(path).keys().filter(func(entry): return entry in _writable):
			if not _is_folder[each]:
				_likely[each] = true


static func _note(path: String, is_folder: bool) -> void:
	var time := FileAccess.get_modified_time(root + path)
	# A change within the same second would not show in its time.
	var is_recent := time >= Time.get_unix_time_from_system() - 2
	_is_folder[path] = is_folder
	_times[path] = -1 if is_recent else time
	if not path.ends_with(".gd") and not FileAccess.file_exists(root + path + ".import"):
		_writable[path] = true
	if not path.begins_with(COPY + "/"):
		_likely[path] = true
	var inner := _entries_of(path) if is_folder else {}
	for each: String in inner:
		if inner[each] or each.begins_with(COPY):  # no other file has an original
			_note(each, inner[each])


static func _compare(path: String, changes: Dictionary) -> void:
	if DirAccess.dir_exists_absolute(root + path):
		if not _is_folder.get(path, false):
			changes[path] = FOLDER
		for each: String in _entries_of(path):
			if each not in _is_folder:
				_compare(each, changes)
	elif not FileAccess.file_exists(root + path):
		changes[path] = GONE
	else:
		var bytes := FileAccess.get_file_as_bytes(root + path)
		var original = _original(path)
		if not original is PackedByteArray or original != bytes:
			changes[path] = bytes


static func _original(path: String):
	if path not in _is_folder:
		return GONE
	if _is_folder[path]:
		return FOLDER
	return FileAccess.get_file_as_bytes(OS.get_environment("UNCHEESE_ORIGINALS") + path)


# Returns whether each path in a folder is a folder. A link might lead to the user's files.
static func _entries_of(path: String) -> Dictionary:
	var entries := {}
	var folder := DirAccess.open(root + path)
	if folder == null:
		return entries
	folder.include_hidden = true
	folder.list_dir_begin()
	var name := folder.get_next()
	while name:
		if not _not_the_games.search(path + "/" + name) and not folder.is_link(name):
			entries[path + "/" + name] = folder.current_is_dir()
		name = folder.get_next()
	return entries


static func _move_user_folder() -> String:
	var name := "uncheese/games/%d" % OS.get_process_id()
	if not ProjectSettings.get_setting("application/config/name"):  # Godot would not move it
		ProjectSettings.set_setting("application/config/name", "Game")
	ProjectSettings.set_setting("application/config/use_custom_user_dir", true)
	ProjectSettings.set_setting("application/config/custom_user_dir_name", name)
	DirAccess.make_dir_recursive_absolute(OS.get_data_dir().path_join(name))
	return OS.get_data_dir().path_join(name)
