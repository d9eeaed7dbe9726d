extends RefCounted
# Saves the running game by reflection, and loads it again in this process or in another.

const _Bodies = preload("bodies.gd")
const _Files = preload("../files.gd")
const _Kind = preload("kind.gd")
const _Layout = preload("layout.gd")
const _Links = preload("links.gd")
const _Playback = preload("playback.gd")
const _Project = preload("../project.gd")
const _Shapes = preload("shapes.gd")
const _Unfinished = preload("unfinished.gd")
const _Values = preload("values.gd")

var _tree: SceneTree
var _layout: _Layout
var _shapes: _Shapes
# The layout's nodes, sorted by what they need. `_sorted` has the instances that they are for.
var _sorted := []
var _scripted := {}
var _playing := {}
var _bodies := {}
var _sensors: Array[Node] = []
var _rays: Array[Node] = []
var _awaited: Array[Signal] = []


func _init(tree: SceneTree) -> void:
	_tree = tree
	_layout = _Layout.new(tree)
	_shapes = _Shapes.new(tree)


func study_scene() -> void:
	_layout.refresh()


func can_save() -> bool:
	_refresh()
	for node: Node in _sorted:
		if node.is_queued_for_deletion():
			return false
	return _tree.current_scene != null and not _Unfinished.is_any(_tree, _awaited)


# With `originals`, it is for this process alone, and that array keeps the objects that it needs.
func save(originals = null) -> Dictionary:
	_refresh()
	var saved := {
		"layout": _layout.describe(),
		"properties": [],
		"playback": {},
		"bodies": {},
		"links": {},
		"loops": _Unfinished.read_loops(_tree),
		"shapes": _shapes.read(),
		"files": _Files.read(),
		"is_paused": _tree.paused,
		"time_scale": Engine.time_scale,
	}
	var properties: Array = saved.properties
	for key: String in _layout.nodes:
		properties.append(_layout.kinds[key].properties.map(_layout.nodes[key].get))
	for key: String in _playing:
		saved.playback[key] = _Playback.read(_playing[key])
	for key: String in _bodies:
		saved.bodies[key] = _Bodies.read(_bodies[key])
	for key: String in _scripted:
		if not key.begins_with(saved.layout.scene):
			saved.links[key] = _Links.read(_scripted[key].get_incoming_connections(), _layout.keys)
	return saved.merged(_read_variables(originals))


# Takes three frames, in which the game is paused and the physics servers catch up.
func restore(saved: Dictionary) -> void:
	Engine.time_scale = saved.time_scale
	await _paused_frame()  # in which the last run's deferred calls land
	_write_all(saved)
	_Files.write(saved.files)

	for sensor in _sensors:
		sensor.set_block_signals(true)
	for frames_left in [1, 0]:
		var seconds: float = frames_left * Engine.time_scale / Engine.physics_ticks_per_second
		for key: String in _bodies:
			if key in saved.bodies and is_instance_valid(_bodies[key]):
				_Bodies.place(_bodies[key], saved.bodies[key], seconds)
		await _paused_frame()
	for sensor in _sensors.filter(is_instance_valid):
		sensor.set_block_signals(false)

	_tree.paused = saved.is_paused
	_layout.rebuild(saved.layout)
	_refresh()
	for key: String in _bodies:
		if key in saved.bodies:
			_Bodies.write(_bodies[key], saved.bodies[key])
	for key: String in _playing:  # in a pause, no sound says that it is playing
		if key in saved.playback and _Playback.is_sound(_playing[key]):
			_Playback.write(_playing[key], saved.playback[key])
	for key: String in saved.links:
		if key in _scripted:
			_Links.write(_scripted[key], saved.links[key], _layout.keys, _layout.nodes)
	_write_variables(saved)  # _integrate_forces() runs even in a pause
	for ray in _rays:
		if ray.enabled:
			ray.call(
				"force_raycast_update" if "Ray" in ray.get_class() else "force_shapecast_update"
			)
	_Unfinished.end_all(_tree, _awaited)


# Restores all that lies outside the saved scene, and returns whether any of it refers to that.
# A scene that is about to start may stand in for the saved one.
func restore_autoloads(saved: Dictionary, scene: Node = null) -> bool:
	var scene_key: String = saved.layout.scene
	var outside := saved.duplicate()
	outside.layout = {"keys": [], "recipes": saved.layout.recipes, "scene": ""}
	outside.properties = []
	for index in saved.layout.keys.size():
		var key: String = saved.layout.keys[index]
		if scene_key == "" or not key.begins_with(scene_key):
			outside.layout.keys.append(key)
			outside.properties.append(saved.properties[index])
	var lacks_a_node := _write_all(outside)
	if scene and scene_key:
		var outer := _scripted.duplicate()
		_layout.add(scene, scene_key)
		_write_variables(saved, outer)
	_Unfinished.end_all(_tree, _awaited)
	return lacks_a_node


func _write_all(saved: Dictionary) -> bool:
	_layout.rebuild(saved.layout)
	_refresh()
	_Unfinished.write_loops(_tree, saved.loops)
	var lacks_a_node := _write_variables(saved)
	for key: String in _playing:
		if key in saved.playback:
			_Playback.write(_playing[key], saved.playback[key])
	var values := _Values.new({}, {})
	var keys: Array = saved.layout.keys
	for index in keys.size():
		var node = _layout.nodes.get(keys[index])
		if is_instance_valid(node):
			var names: Array = _layout.kinds[keys[index]].properties
			if names.map(node.get) != saved.properties[index]:
				values.write(node, names, saved.properties[index])
	_shapes.write(saved.shapes)
	return lacks_a_node


func _read_variables(originals) -> Dictionary:
	var values := _Values.new(_layout.keys, _layout.nodes)
	values.originals = originals
	var variables := {}
	var processing := {}
	for key: String in _scripted:
		var node: Node = _scripted[key]
		variables[key] = values.read(node, _layout.kinds[key].variables)
		processing[key] = Vector2i(int(node.is_processing()), int(node.is_physics_processing()))
	for resource in _Project.shared_resources():
		variables[resource.resource_path] = values.read(resource, _Kind.of(resource).variables)
	return {"variables": variables, "objects": values.objects, "processing": processing}


func _write_variables(saved: Dictionary, scripted := _scripted) -> bool:
	var values := _Values.new(_layout.keys, _layout.nodes, saved.objects)
	values.originals = saved.get("originals")
	for key: String in scripted:
		var node = scripted[key]
		if key in saved.variables and is_instance_valid(node):
			values.write(node, _layout.kinds[key].variables, saved.variables[key])
			node.set_process(saved.processing[key].x)
			node.set_physics_process(saved.processing[key].y)
	for resource in _Project.shared_resources():
		values.write(
			resource, _Kind.of(resource).variables, saved.variables[resource.resource_path]
		)
	return values.lacks_a_node


func _paused_frame() -> void:
	_tree.paused = true
	PhysicsServer2D.set_active(true)
	PhysicsServer3D.set_active(true)
	await _tree.physics_frame


func _refresh() -> void:
	_layout.refresh()
	if _sorted == _layout.keys.keys():
		return
	_sorted = _layout.keys.keys()
	for group in [_scripted, _playing, _bodies, _sensors, _rays, _awaited]:
		group.clear()
	for key: String in _layout.nodes:
		var node: Node = _layout.nodes[key]
		var kind: _Kind = _layout.kinds[key]
		if kind.is_scripted:
			_scripted[key] = node
		for name in kind.awaited_signals:
			_awaited.append(Signal(node, name))
		if node is CollisionObject2D or node is CollisionObject3D:
			_sensors.append(node)
			if _Bodies.moves(node):
				_bodies[key] = node
		elif node is RayCast2D or node is RayCast3D or node is ShapeCast2D or node is ShapeCast3D:
			_rays.append(node)
		elif _Playback.is_in(node):
			_playing[key] = node
