extends RefCounted
# Does what no player can, so that a scan sees what lies ahead. Its aids last until the next reset.

const _Census = preload("census.gd")
const _Kind = preload("../snapshots/kind.gd")
const _Player = preload("player.gd")
const VERB := "shortcut: "
const RICHES := 999
const SPEED := 4.0
const LOOK_EVERY := 10  # steps, between two looks for what the aids apply to

static var _health := RegEx.create_from_string(
	r"(?i)^_?(current_?|cur_?|player_?)*(health|hp|hit_?points|lives|life)$"
)
static var _money := RegEx.create_from_string(
	r"(?i)^_?(current_?|player_?)*(gold|money|coins|cash|credits|mana|energy|ammo|xp|exp)$"
)

var _tree: SceneTree
var _census: _Census
var _player: _Player
var _aids := {}
var _floors := {}  # for each object, the least that some of its variables may hold
var _steps := 0


func _init(tree: SceneTree, census: _Census, player: _Player) -> void:
	_tree = tree
	_census = census
	_player = player


func end_run() -> void:
	_aids.clear()
	_floors.clear()
	_steps = 0


func take(action: String) -> void:
	var what := action.trim_prefix(VERB)
	if what.begins_with("go to "):
		_tree.paused = false
		_tree.change_scene_to_file("res://" + what.trim_prefix("go to "))
	elif what.begins_with("add "):
		_add("res://" + what.trim_prefix("add "))
	else:
		_aids[what] = true


func before_step() -> void:
	if _aids.is_empty():
		return
	if "speed up time" in _aids and Engine.time_scale == 1.0:
		Engine.time_scale = SPEED
	if _steps % LOOK_EVERY == 0:
		_look()
	_steps += 1
	for id: int in _floors.keys():
		var object := instance_from_id(id)
		for name: StringName in _floors[id] if object else {}:
			if _is_a_number(object.get(name)) and object.get(name) < _floors[id][name]:
				object.set(name, _floors[id][name])
		if object == null:
			_floors.erase(id)


# Puts it beside the most alike thing in play, and where the player will meet it.
func _add(path: String) -> void:
	var packed: PackedScene = load(path)
	var player := _player.node()
	var parent: Node = player.get_parent() if player else _tree.current_scene
	for other: String in _census.scenes:
		var alike: Node = _census.scenes[other].keys()[0]
		if other.get_base_dir() == path.get_base_dir() and alike.get_parent() != _tree.root:
			parent = alike.get_parent()
	if packed == null or parent == null:
		return
	var node := packed.instantiate()
	parent.add_child(node)
	if node is Node2D and player is Node2D:
		node.global_position = player.global_position + Vector2(16, 0)
	elif node is Node3D and player is Node3D:
		node.global_position = player.global_position + Vector3(1, 0, 0)


func _look() -> void:
	var own := _tree.root.get_children() + [_player.node()]
	var others := []
	for node: Node in _census.placed:
		(own if "player" in node.name.to_lower() else others).append(node)
	var ours := _with_their_data(own)
	for object: Object in ours:
		for name in _Kind.of(object).variables:
			var value = object.get(name) if _health.search(name) or _money.search(name) else null
			var aid := "hold the player's health" if _health.search(name) else "be rich"
			if aid in _aids and _is_a_number(value):
				var floors: Dictionary = _floors.get_or_add(object.get_instance_id(), {})
				floors[name] = RICHES if aid == "be rich" else max(value, floors.get(name, 0))
	for object: Object in ours.merged(_with_their_data(others)):
		var aid := "weaken the player" if object in ours else "weaken the enemies"
		for name in _Kind.of(object).variables.filter(_health.search) if aid in _aids else []:
			if _is_a_number(object.get(name)) and object.get(name) > 1:
				object.set(name, 1)


# Returns the set of some nodes, their parts that are plain nodes, and the data that those hold.
static func _with_their_data(nodes: Array) -> Dictionary:
	var objects := {}
	for node: Node in nodes.filter(is_instance_valid):
		var parts := node.get_children().filter(_is_a_part)
		for holder: Node in [node] + parts:
			objects[holder] = true
			for name in _Kind.of(holder).references:
				var data = holder.get(name)
				if is_instance_valid(data) and not data is Node and data.get_script():
					objects[data] = true
	return objects


static func _is_a_part(node: Node) -> bool:
	var name := node.name.to_lower()
	return node.get_script() != null and (node.get_class() == "Node" or "health" in name)


static func _is_a_number(value: Variant) -> bool:
	return value is int or value is float
