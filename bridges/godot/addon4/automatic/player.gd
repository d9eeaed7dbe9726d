extends RefCounted
# Follows the player's node through deaths and changes of scene, and says how it is.

const _Candidates = preload("candidates.gd")
const _Census = preload("census.gd")
const _Level = preload("../level.gd")
const _WayOut = preload("way_out.gd")
const DEAD := ["dead", "is_dead", "_dead", "_is_dead", "isDead", "dying", "is_dying"]
const ALIVE := ["alive", "is_alive", "_alive", "isAlive", "player_alive"]
const HEALTH := ["health", "hp", "current_health", "hit_points", "_health"]
const SHAPES := ["CollisionShape2D", "CollisionPolygon2D", "CollisionShape3D", "CollisionPolygon3D"]
const STEADY := 0.999  # of the last step's drop, which allows for rounding

# What is known of this run, which a snapshot holds.
var memory := {}

var _way_out := _WayOut.new()
var _tree: SceneTree
var _census: _Census
var _path: Variant  # null if the player is to be guessed
var _has_axes: bool
var _node: Node
var _level: _Level
var _missed_in := -1  # the frame in which there last was none


func _init(tree: SceneTree, census: _Census, path: Variant, has_axes: bool) -> void:
	_tree = tree
	_census = census
	_path = path
	_has_axes = has_axes


# Returns the node, or null while there is none.
func node() -> Node:
	if is_instance_valid(_node) and _node.is_inside_tree():
		return _node
	_node = null if _missed_in == Engine.get_physics_frames() else _look_for_it()
	if _node:
		_level = _Level.new(_node)
		memory.script = _script_of(_node)
	else:
		_missed_in = Engine.get_physics_frames()
	return _node


# Forgets the node, for a new run or a loaded one.
func begin(saved_memory := {}) -> void:
	memory = saved_memory
	_way_out = _WayOut.new()
	_node = null
	_missed_in = -1


# Whether there has been a player in this run.
func is_known() -> bool:
	return node() != null or "script" in memory


func is_alive() -> bool:
	var player := node()
	if player == null or player.is_queued_for_deletion():
		return false
	if not player.is_visible_in_tree():
		return false
	if DEAD.any(func(name): return is_same(player.get(name), true)):
		return false
	if ALIVE.any(func(name): return is_same(player.get(name), false)):
		return false
	# Some players never have either, so only a loss counts.
	return _keeps("health", _has_health(player)) and _keeps("shape", _has_shape(player))


# Only a fall past all the level's fixed shapes shows that the player has left it. One who walks
# out from between walls may be in a meadow that needs none, and one who slows may be on ice.
func is_in_bounds() -> bool:
	var player := node()
	if player == null:
		return true
	var point := _Level.point_of(player)
	var down := -1 if _level.is_3d else 1
	var scene := _tree.current_scene.scene_file_path if _tree.current_scene else ""
	scene += _census.level()
	if memory.get("scene") != scene:
		memory.scene = scene
		memory.has_weight = false
		memory.is_out = false
	var is_on_floor: bool = player.has_method("is_on_floor") and player.is_on_floor()
	memory.has_weight = memory.has_weight or is_on_floor or _is_pulled_down(player)
	var drop: float = (point.y - memory.get("height", point.y)) * down
	var has_slowed: bool = drop < absf(memory.get("stride", 0.0)) * STEADY
	var is_falling: bool = memory.has_weight and drop > 0.0 and not has_slowed
	var sides := [[0, -1], [0, 1], [1, down]] + ([[2, -1], [2, 1]] if _level.is_3d else [])
	# A second jump out there is no way back in, but a pause over a pit is no way out.
	var is_still_out: bool = memory.is_out and drop != 0.0
	memory.is_out = (
		not is_on_floor
		and (is_falling or is_still_out)
		and sides.any(func(side): return _level.shape_beyond(point, side[0], side[1]).is_empty())
	)
	return not memory.is_out


func way_out() -> String:
	return _way_out.describe(_level, _census.ground(), _tree.current_scene)


func before_step() -> void:
	if node():
		if not memory.get("is_out"):
			_way_out.see(node())
		var height: float = node().global_position.y
		memory.stride = height - memory.get("height", height)
		memory.height = height


func motion() -> Dictionary:
	var player := node()
	if player == null:
		return {}
	var values := {"position": player.global_position}
	for name in ["velocity", "linear_velocity"]:
		if player.get(name) is Vector2 or player.get(name) is Vector3:
			values.velocity = player.get(name)
	if player.has_method("is_on_floor"):
		values.on_floor = player.is_on_floor()
	return values


func _keeps(what: String, has_it: bool) -> bool:
	if has_it:
		memory[what] = true
	return has_it or what not in memory


static func _is_pulled_down(player: Node) -> bool:
	return (player is RigidBody2D or player is RigidBody3D) and player.gravity_scale > 0.0


static func _has_health(player: Node) -> bool:
	for name in HEALTH:
		if player.get(name) is int or player.get(name) is float:
			return player.get(name) > 0
	return false


static func _has_shape(player: Node) -> bool:
	return player.get_children().any(func(each): return each.get_class() in SHAPES)


func _look_for_it() -> Node:
	if _path == null:
		return _Candidates.best(_census, _has_axes)
	var scene := _tree.current_scene
	if _path == "":
		return null
	var found := scene.get_node_or_null(_path) if scene else null
	if _is_placed(found):
		return found
	# In another scene it may lie elsewhere, or under another name.
	var placed := _tree.root.find_children("*", "", true, false).filter(_is_placed)
	var script: String = memory.get("script", _path)
	var alike := placed.filter(func(each): return script != "" and _script_of(each) == script)
	var named := placed.filter(func(each): return each.name == _path.get_file())
	return (alike + named).pop_front()


static func _is_placed(found: Node) -> bool:
	return found is Node2D or found is Node3D


static func _script_of(found: Node) -> String:
	return found.get_script().resource_path if found.get_script() else ""
