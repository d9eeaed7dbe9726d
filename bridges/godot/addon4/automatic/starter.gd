extends Node
# The autoload that uncheese adds to its copy of a project. It starts the adapter, if there is one.

const ADAPTER := "res://uncheese_adapter.gd"
const BRIDGE := "res://addons/uncheese/bridge.gd"


func _ready() -> void:
	_step_aside.call_deferred()
	var script: GDScript = load(ADAPTER if ResourceLoader.exists(ADAPTER) else BRIDGE)
	if script and script.can_instantiate():
		var bridge: Node = script.new()
		bridge.name = "Bridge"
		add_child(bridge)
	else:
		get_tree().quit(1)  # Godot has said why, and would otherwise play on with nobody connected


# Games find their nodes by their places under the root, where an internal node does not count.
func _step_aside() -> void:
	var root := get_parent()
	root.remove_child(self)
	root.add_child(self, false, INTERNAL_MODE_FRONT)
