@tool
extends RefCounted
# Keeps the game from the user's home folder, and its nodes from browsers and servers.

const _Offline = preload("offline.gd")

static var _is_up := false


static func put_up(tree: SceneTree) -> void:
	if _is_up or not OS.has_environment("UNCHEESE_MOVED"):
		return
	_is_up = true
	var moved: Dictionary = JSON.parse_string(OS.get_environment("UNCHEESE_MOVED"))
	for name: String in moved:
		OS.set_environment(name, moved[name])
	DirAccess.make_dir_recursive_absolute(OS.get_user_data_dir())
	if OS.get_environment("UNCHEESE_FENCE"):
		tree.node_added.connect(_meet)
		tree.process_frame.connect(_Offline.answer_requests)
		for node in tree.root.find_children("*", "", true, false):
			_meet(node)


static func _meet(node: Node) -> void:
	if node is HTTPRequest:
		_Offline.adopt(node)
	elif node is LinkButton:
		var unlink := node.set.bind(&"uri", "")
		unlink.call()
		if not node.button_down.is_connected(unlink):
			node.button_down.connect(unlink)  # since a script may set it later
