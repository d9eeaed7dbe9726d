extends Node
# What the player owns, and the file that keeps it.

const SAVE := "user://stall.cfg"

var hero := ""
var gold := 0
var bag: Array = []
var worn := ""


func begin(new_hero: String) -> void:
	hero = new_hero
	gold = 12
	bag = []
	worn = ""


func has_save() -> bool:
	return FileAccess.file_exists(SAVE)


func save() -> void:
	var file := ConfigFile.new()
	for key in ["hero", "gold", "bag", "worn"]:
		file.set_value("purse", key, get(key))
	file.save(SAVE)


func restore() -> void:
	var file := ConfigFile.new()
	file.load(SAVE)
	for key in file.get_section_keys("purse"):
		set(key, file.get_value("purse", key))
