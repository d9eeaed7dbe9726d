extends Node

var found := {}
var texts := {}


func _physics_process(_delta: float) -> void:
	var paths := {
		"new": "res://saves/slot.txt",
		"hidden": "res://.version",
		"beside": ProjectSettings.globalize_path("res://").path_join("../data/items.txt"),
		"documents": Hub.save,
		"home": OS.get_environment("HOME").path_join(".attic"),
		"user": "user://slot.txt",
	}
	if Input.is_action_just_pressed("write"):
		DirAccess.make_dir_absolute("res://saves")
		DirAccess.remove_absolute("res://mods")
		DirAccess.remove_absolute("res://notes.txt")
		for path: String in paths.values():
			FileAccess.open(path, FileAccess.WRITE).store_string("new")
	for name: String in paths:
		texts[name] = FileAccess.get_file_as_string(paths[name])
	found = {
		"mods": DirAccess.dir_exists_absolute("res://mods"),
		"saves": DirAccess.dir_exists_absolute("res://saves"),
		"notes": FileAccess.file_exists("res://notes.txt"),
		"started": FileAccess.file_exists("user://started"),
	}
