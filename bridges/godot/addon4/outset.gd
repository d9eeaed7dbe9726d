extends RefCounted
# The game as it is once its autoloads have started, and before any scene has. A reset goes back to
# this.

const _Connections = preload("connections.gd")
const _Devices = preload("devices.gd")
const _Files = preload("files.gd")
const _Loading = preload("loading.gd")
const _Offline = preload("fence/offline.gd")
const _Options = preload("options.gd")
const _Project = preload("project.gd")
const _Repeatable = preload("repeatable.gd")
const _Snapshots = preload("snapshots/snapshots.gd")
const _Unfinished = preload("snapshots/unfinished.gd")
const SETTLING_FRAMES := 3
const WAYS_TO_THE_SCENE := ["current_scene", "root", "_group", "get_parent", "../"]

var _tree: SceneTree
var _snapshots: _Snapshots
var _saved: Dictionary
var _connections: _Connections
var _tweens: Array[Tween]
var _options: _Options
# Those that the autoloads have started. They end in the first run, as they would for a player.
var _first_timers: Array[SceneTreeTimer] = []
var _has_run := false


# Call it when the autoloads are ready, and the main scene is not.
func _init(bridge: Node, snapshots: _Snapshots) -> void:
	_tree = bridge.get_tree()
	_snapshots = snapshots
	if _tree.current_scene and _tree.current_scene != bridge:
		_hold_back(_tree.current_scene)


# Lets the autoloads finish what they have put off, since no run would do that again.
func settle() -> void:
	for _frame in SETTLING_FRAMES:
		await _tree.physics_frame
	_first_timers = _Repeatable.running_timers().duplicate()
	_Repeatable.running_timers().clear()
	_tree.paused = false
	var originals := []
	_saved = _snapshots.save(originals).duplicate(true)
	_saved.originals = originals
	_saved.files = _Files.read(true)
	_connections = _Connections.new(_lasting_objects(originals))
	_tweens = _tree.get_processed_tweens()
	_saved.mouse_mode = _Devices.mouse_mode
	Engine.print_error_messages = true


# Call it once the window has its size.
func note_options() -> void:
	_options = _Options.new(_tree)


# Stops all that the last run has set going. Call it a frame before restore().
func end_run() -> void:
	while _has_run and _first_timers:
		_Repeatable.follow(_first_timers.pop_back())
	_has_run = true
	Engine.time_scale = _saved.time_scale  # a frame keeps the one with which it began
	_stop_what_is_under_way()


# Returns whether any of it refers to the scene.
func restore() -> bool:
	_stop_what_is_under_way()  # the last scene may have begun more as it went
	var refers_to_scene := _snapshots.restore_autoloads(_saved)
	_connections.restore()
	_options.restore()
	_Devices.mouse_mode = _saved.mouse_mode
	_Loading.begin_run()
	_Files.write(_saved.files, true)
	return refers_to_scene


# Lets a scene that is about to start stand in for the one that was held back.
func refer_to(scene: Node) -> void:
	_snapshots.restore_autoloads(_saved, scene)


# Godot has made the main scene already. It must not start, or the first run would be its second.
# Its nodes stay, since autoloads may refer to them. What they log over those is not the game's.
func _hold_back(scene: Node) -> void:
	_snapshots.study_scene()
	for node: Node in [scene] + scene.find_children("*", "", true, false):
		node.set_script(null)
	_tree.paused = true
	Engine.print_error_messages = not _tree.root.get_children().any(_may_reach_the_scene)


static func _may_reach_the_scene(node: Node) -> bool:
	var script: Script = node.get_script()
	while script:
		if not script is GDScript or WAYS_TO_THE_SCENE.any(script.source_code.contains):
			return not script.resource_path.begins_with("res://addons/uncheese/")
		script = script.get_base_script()
	return node.get_children().any(_may_reach_the_scene)


func _stop_what_is_under_way() -> void:
	for tween in _tree.get_processed_tweens():
		if tween not in _tweens:
			tween.kill()
	_Unfinished.end_all(_tree, [])
	_Offline.cancel_requests()


func _lasting_objects(originals: Array) -> Array:
	var objects := [_tree, _tree.root, Input, RenderingServer, AudioServer]
	for node in _tree.root.get_children(true):
		if node != _tree.current_scene:
			objects += [node] + node.find_children("*", "", true, false)
	var held := originals.filter(func(each): return is_instance_valid(each) and each is RefCounted)
	return objects + held + _Project.shared_resources()
