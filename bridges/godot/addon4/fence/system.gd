@tool
extends RefCounted
# Stand-ins for the methods of OS that reach out of the game. Each does nothing, and says that all
# went well: a program has printed nothing, and has ended with status 0.

const PROCESS := 0x7FFFFFF0  # an id that no system gives out
const FOLDERS := {
	OS.SYSTEM_DIR_DESKTOP: "Desktop",
	OS.SYSTEM_DIR_DCIM: "Pictures",
	OS.SYSTEM_DIR_DOCUMENTS: "Documents",
	OS.SYSTEM_DIR_DOWNLOADS: "Downloads",
	OS.SYSTEM_DIR_MOVIES: "Videos",
	OS.SYSTEM_DIR_MUSIC: "Music",
	OS.SYSTEM_DIR_PICTURES: "Pictures",
	OS.SYSTEM_DIR_RINGTONES: "Music",
}


static func execute(
	_path: String, _arguments: PackedStringArray, output := [], _stderr := false, _console := false
) -> int:
	if not output.is_read_only():
		output.append("")
	return 0


static func execute_with_pipe(
	_path: String, _arguments: PackedStringArray, _blocking := true
) -> Dictionary:
	return {"stdio": _empty_file("stdio"), "stderr": _empty_file("stderr"), "pid": PROCESS}


static func create_process(_path: String, _arguments: PackedStringArray, _console := false) -> int:
	return PROCESS


static func create_instance(_arguments: PackedStringArray) -> int:
	return PROCESS


static func set_restart_on_exit(_restart: bool, _arguments := PackedStringArray()) -> void:
	pass


# A game may end itself in this way.
static func kill(process: int) -> Error:
	return OS.kill(process) if process == OS.get_process_id() else OK


static func is_process_running(process: int) -> bool:
	return process == OS.get_process_id()


static func get_process_exit_code(_process: int) -> int:
	return 0


static func open_with_program(_program: String, _paths: PackedStringArray) -> Error:
	return OK


static func alert(_text: String, _title := "") -> void:
	pass


static func shell_open(_uri: String) -> Error:
	return OK


static func shell_show_in_file_manager(_path: String, _open_folder := true) -> Error:
	return OK


# A game expects its own save to be gone afterwards.
static func move_to_trash(path: String) -> Error:
	var whole := ProjectSettings.globalize_path(path).simplify_path()
	if whole.begins_with(OS.get_environment("UNCHEESE_FOLDER") + "/"):
		_delete(whole)
	return OK


static func get_system_dir(which: OS.SystemDir, _shared_storage := true) -> String:
	return OS.get_environment("UNCHEESE_USER_FOLDER").path_join(FOLDERS[which])


static func _empty_file(name: String) -> FileAccess:
	var path := OS.get_environment("UNCHEESE_FOLDER").path_join(".pipe-" + name)
	return FileAccess.open(path, FileAccess.WRITE_READ)


static func _delete(path: String) -> void:
	var folder := DirAccess.open(path)
	if folder and not folder.is_link(path):
		folder.include_hidden = true
		for name in folder.get_files() + folder.get_directories():
			_delete(path.path_join(name))
	DirAccess.remove_absolute(path)
