@tool
extends Node
# The autoload that uncheese puts before the game's own, in its copy of a project. It is also made
# in the editor that imports the copy.

const _Fence = preload("fence/fence.gd")
const _Files = preload("files.gd")


func _init() -> void:
	var tree: SceneTree = Engine.get_main_loop()
	_Fence.put_up(tree)
	if not Engine.is_editor_hint():
		_Files.watch()
		seed(0)  # so that the autoloads start alike in every process
		tree.root.child_order_changed.connect(_leave, CONNECT_ONE_SHOT)


# Games find their nodes by their places under the root.
func _leave() -> void:
	get_parent().remove_child(self)
	queue_free()
