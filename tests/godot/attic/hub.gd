extends Node

signal rang


class Tool:
	var name: String

	func _init(called: String) -> void:
		name = called


var rings := 0
var tools: Array[Tool] = [Tool.new("saw")]
var chores: Array[Callable] = [ring]
var marks := PackedInt32Array([1])
var fixed := RandomNumberGenerator.new()
var stock := {}
var answer := -1
var save := OS.get_system_dir(OS.SYSTEM_DIR_DOCUMENTS).path_join("attic.sav")


func _ready() -> void:
	fixed.seed = 7
	_stock_up()
	FileAccess.open("user://started", FileAccess.WRITE).store_string("yes")
	var request: HTTPRequest = ClassDB.instantiate("HTTPRequest")
	add_child(request)
	request.call("request", OS.get_environment("ATTIC_SERVER"))
	answer = (await request.request_completed)[0]


func _stock_up() -> void:
	await get_tree().process_frame
	stock = {"nails": 3}


func ring() -> void:
	rings += 1


func follow(node: Node2D) -> void:
	while node.visible:
		await get_tree().process_frame
