extends Node

var last := ""
var is_late := false
var starts := int(FileAccess.get_file_as_string("user://starts")) if _has_run() else 0


func _ready() -> void:
	FileAccess.open("user://starts", FileAccess.WRITE).store_string(str(starts + 1))
	await get_tree().create_timer(0.5).timeout
	is_late = true


func note(what: String) -> void:
	last = what


static func _has_run() -> bool:
	return FileAccess.file_exists("user://starts")
