extends RefCounted
# Guesses which node is the player, from its name, its class and what its scripts read.

const _Census = preload("census.gd")
const _Sources = preload("sources.gd")
const NAMED := (
	r"(?i)^(the|main)?_?(player|hero|protagonist)[_ ]?"
	+ r"(\d|character|controller|body|ship|car|[23]d)*$"
)
const STEERS := (
	r"(?i)Input\.get_?(axis|vector|joy_?axis|action_?strength)"
	+ r"|pressed\([^)\n]*((left|right)(?!_?(mouse|click))|forward|KEY_[WASD]\b)"
)

static var _named := RegEx.create_from_string(NAMED)
static var _steers := RegEx.create_from_string(STEERS)
static var _reads := RegEx.create_from_string(r"\bInput\.(is|get)|\.is_action")
static var _ranks := {}  # by all that a rank depends on


# Returns the likeliest, or null. `has_axes` says that the game has inputs for opposite ways.
static func best(census: _Census, has_axes: bool) -> Node:
	var found: Node
	var highest := 0 if has_axes else 2
	for node: Node in census.placed:
		var key := [node.get_script(), node.scene_file_path, &"" if "@" in node.name else node.name]
		if key not in _ranks:
			_ranks[key] = _rank_of(node)
		if _ranks[key] > highest and node.is_visible_in_tree() and not _is_on_a_screen(node):
			found = node
			highest = _ranks[key]
	return found


static func _rank_of(node: Node) -> int:
	var own := _Sources.of(node)
	var names := (
		[node.name, node.scene_file_path.get_file().get_basename()] + Array(node.get_groups())
	)
	var is_named := names.any(func(name): return _named.search(name))
	if ["CharacterBody2D", "CharacterBody3D", "RigidBody2D", "RigidBody3D"].any(node.is_class):
		var source := _Sources.of_branch(node)
		var merit := int(is_named) + int(_reads.search(source) != null)
		return 0 if merit == 0 else 3 + merit + 2 * int(_steers.search(source) != null)
	if is_named:
		return 3 if _reads.search(own) else 2
	var is_a_rig := node is Camera2D or node is Camera3D or "cam" in node.name.to_lower()
	var is_a_level := node.get_parent() == node.get_tree().root
	return int(_steers.search(own) != null and not is_a_rig and not is_a_level)


# Such as a cursor in a menu. A level may be shown in a control too, but has a viewport of its own.
static func _is_on_a_screen(node: Node) -> bool:
	var is_a_body := node is PhysicsBody2D or node is Node3D
	return not is_a_body and (node.get_parent() is Control or node.get_canvas_layer_node() != null)
