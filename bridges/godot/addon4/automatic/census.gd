extends RefCounted
# Keeps the game's nodes sorted by what they are, so that no step has to walk the whole tree.
# Each set is in the order in which its nodes came.

const GROUND := ["TileMap", "TileMapLayer", "GridMap", "StaticBody2D", "StaticBody3D", "CSGShape3D"]

var scenes := {}  # for each scene file, the set of its nested instances
var colliders := {}  # the bodies and areas
var placed := {}  # what has a position in the world, and a script or a body
var windows := {}

var _tree: SceneTree
var _ground := {}
var _is_ground := {}  # by class
var _controls: Array[Node] = []
var _are_controls_stale := true
var _level := ""
var _is_level_stale := true


func _init(tree: SceneTree) -> void:
	_tree = tree
	tree.node_added.connect(_add)
	tree.node_removed.connect(_remove)
	tree.tree_changed.connect(_note_change)
	for node in tree.root.find_children("*", "", true, false):
		_add(node)


# Returns every control, in the order of the tree.
func controls() -> Array[Node]:
	if _are_controls_stale:
		_are_controls_stale = false
		_controls = _tree.root.find_children("", "Control", true, false)
	return _controls


# Returns the file of the level: the scene that has the most ground, less what is only one prop.
func level() -> String:
	if _is_level_stale:
		_is_level_stale = false
		var votes := {}
		for node: Node in _ground:
			var scene := node.owner if node.owner else node
			var is_prop := scene in _ground or scene.get_child_count() < 2
			scene = scene.owner if is_prop and scene.owner else scene
			if scene.scene_file_path and scenes.get(scene.scene_file_path, {}).size() < 2:
				votes[scene.scene_file_path] = votes.get(scene.scene_file_path, 0) + _weight(node)
		_level = votes.find_key(votes.values().max()) if votes else ""
	return _level


static func _weight(ground: Node) -> int:
	return 1 if ground is CollisionObject2D or ground is CollisionObject3D else 10


func ground() -> Array:
	return _ground.keys()


func _note_change() -> void:
	_are_controls_stale = true


func _add(node: Node) -> void:
	if node.scene_file_path:
		scenes.get_or_add(node.scene_file_path, {})[node] = true
	if node is Window:
		windows[node] = true
	elif node is Node2D or node is Node3D:
		_add_placed(node)


func _add_placed(node: Node) -> void:
	var is_collider := node is CollisionObject2D or node is CollisionObject3D
	if is_collider:
		colliders[node] = true
	if is_collider or node.get_script():
		placed[node] = true
	var type := node.get_class()
	if type not in _is_ground:
		_is_ground[type] = GROUND.any(node.is_class)
	if _is_ground[type]:
		_ground[node] = true
		_is_level_stale = true


func _remove(node: Node) -> void:
	var alike: Dictionary = scenes.get(node.scene_file_path, {})
	if alike.erase(node) and alike.is_empty():
		scenes.erase(node.scene_file_path)
	_is_level_stale = _ground.erase(node) or _is_level_stale
	colliders.erase(node)
	placed.erase(node)
	windows.erase(node)
