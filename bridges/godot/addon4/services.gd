extends RefCounted
# All that the bridge does besides resetting and stepping: snapshots, pictures, windows, and playing
# with no adapter. It is kept apart so that no name in it can clash with one in an adapter.
#
# The names of scripts begin with an underscore, since a game's own class_name would hide them.

const _Automatic = preload("automatic/automatic.gd")
const _Chance = preload("snapshots/chance.gd")
const _Fence = preload("fence/fence.gd")
const _Files = preload("files.gd")
const _Keys = preload("keys.gd")
const _Outset = preload("outset.gd")
const _Pictures = preload("pictures.gd")
const _Project = preload("project.gd")
const _Repeatable = preload("repeatable.gd")
const _Snapshots = preload("snapshots/snapshots.gd")
const _Survey = preload("automatic/survey.gd")
const _Watched = preload("window.gd")
const STEP_SECONDS := 0.1
const USUAL_FRAMES := 6
const MOST_SNAPSHOT_BYTES := 200_000_000
# Godot 4.5 brought this class, and an older one could not parse a file that names it.
const LOGGER := """extends Logger
var report: Callable
func _log_error(function, file, line, code, why, _notify, type, traces):
	if type == ERROR_TYPE_WARNING:
		return
	for trace in traces.filter(func(each): return not each.is_empty()).slice(0, 1):
		function = trace.get_frame_function(0)
		file = trace.get_frame_file(0)
		line = trace.get_frame_line(0)
	report.call("%s\\nat: %s (%s:%d)" % [why if why else code, function, file, line])
"""

# Null unless the scenario names a project, and not a command.
var automatic: _Automatic
var is_serving := false

var _bridge: Node
var _tree: SceneTree
var _snapshots: _Snapshots
var _chance := _Chance.new()
var _outset: _Outset
var _window: _Watched
var _studied := {}


func _init(bridge: Node) -> void:
	_bridge = bridge


# Call it when the autoloads are ready, and the main scene is not.
func prepare() -> void:
	_tree = _bridge.get_tree()
	_snapshots = _Snapshots.new(_tree)
	var is_attached := not OS.has_environment("UNCHEESE_TAG")
	_Fence.put_up(_tree)  # in a copy, the first autoload has done these two
	_Files.watch()
	_outset = _Outset.new(_bridge, _snapshots)
	if is_attached and ClassDB.class_exists("Logger"):  # since uncheese cannot read its output
		var script := GDScript.new()
		script.source_code = LOGGER
		script.reload()
		var logger = script.new()
		logger.report = _bridge.log_error
		OS.call("add_logger", logger)


func settle() -> void:
	await _outset.settle()


func hello(request: Dictionary) -> Dictionary:
	if "godot" in request:
		_configure(request.godot)
	var window: String = request.get("window", "") if _Pictures.has_display() else ""
	if window == "watch":
		_window = _Watched.new()
	if window:
		RenderingServer.render_loop_enabled = false
	return {
		"snapshots": true,
		"approximate": true,
		"pictures": window == "film",
		"levels": true,
		"up": "y",
		"unknown_inputs": _unknown(request.godot.inputs) if "godot" in request else [],
		"input_map": Array(InputMap.get_actions()).map(str),
		"ignores_clock": automatic != null and not _Project.reads_clock(),
	}


func answer(request: Dictionary) -> Dictionary:
	var reply := {"error": "there is no request '%s'" % request.op}
	match request.op:
		"save":
			reply = {"snapshot": _save()}
			reply.later = reply.snapshot == null
		"load":
			await _load(request.snapshot)
			reply = {"state": {}}
		"render":
			reply = {"picture": _Pictures.frame(_tree.root)}
		"level":
			reply = {"level": _level(request.visited)}
		"survey":
			reply = {"survey": await _survey(request)}
		"listen":
			_window.take_over(request.inputs)
			reply = {"pressed": []}
		"pressed":
			reply = {"pressed": _window.take_pressed()}
	return reply


func step_seconds() -> float:
	return float(_bridge.frames_per_step) / Engine.physics_ticks_per_second


func play_step() -> void:
	if automatic:
		automatic.player.before_step()
	await _advance()
	if automatic:
		automatic.after_step(step_seconds())


# What the game logs while it is torn down, it would never log for a player.
func end_run() -> void:
	Engine.print_error_messages = false
	if automatic:
		_outset.end_run()


# Starts a scene in new physics worlds, since the order of contacts depends on a world's past.
func start_run(packed: PackedScene, run_seed: int, setup: Dictionary) -> void:
	Engine.print_error_messages = false
	if _tree.current_scene:  # the last run's change of scene has only now been made
		_tree.current_scene.free()
	var refers_to_scene := automatic and _outset.restore()
	var root := _tree.root
	var old := root.world_3d  # which must outlive the change
	root.world_2d = World2D.new()
	root.world_3d = World3D.new()
	root.world_3d.fallback_environment = old.fallback_environment

	Engine.print_error_messages = true
	_Repeatable.begin_run(run_seed)
	seed(run_seed)
	var scene := packed.instantiate()
	if refers_to_scene:
		Engine.print_error_messages = false
		var next_seed := _Repeatable.next_seed
		_outset.refer_to(scene)
		Engine.print_error_messages = true
		_Repeatable.begin_run(run_seed)
		_Repeatable.next_seed = next_seed
	scene.tree_entered.connect(_tree.set_current_scene.bind(scene), CONNECT_ONE_SHOT)
	root.add_child(scene)
	_chance.start(~run_seed)  # many games call randomize() in _ready()
	if automatic:
		await automatic.begin(setup, _advance)


# Notes how the nodes of a new scene are made, before the game can free any.
func study_scene() -> void:
	var scene := _tree.current_scene
	if scene and scene.scene_file_path not in _studied:
		_studied[scene.scene_file_path] = true
		_snapshots.study_scene()


func _advance() -> void:
	for _frame in _bridge.frames_per_step:
		if _window:
			_window.keep_pace()
		if automatic and _Project.asks_if_on_screen():
			automatic.senses.look()
		await _tree.physics_frame
	if automatic:
		automatic.senses.advance(step_seconds())


func _configure(settings: Dictionary) -> void:
	if automatic == null:
		automatic = _Automatic.new(_bridge)
	automatic.configure(settings)
	if settings.step or _bridge.frames_per_step == USUAL_FRAMES:  # or else an adapter has chosen
		var seconds: float = settings.step if settings.step else STEP_SECONDS
		_bridge.frames_per_step = maxi(roundi(seconds * Engine.physics_ticks_per_second), 1)


# An adapter with its own actions or its own step() decides what a name means.
func _unknown(inputs: Array) -> Array:
	var methods: Array = _bridge.get_script().get_script_method_list()
	var has_own_step := methods.filter(func(each): return each.name == "step").size() > 1
	if has_own_step or not _bridge.actions.is_empty():
		return []
	return inputs.filter(func(input): return input != "wait" and not _Keys.is_input(input))


# Starts a run, waits, holds an action, and describes what has come of it.
func _survey(request: Dictionary):
	await _bridge._restart(0, {})
	await _tree.physics_frame
	if _bridge._refusal:
		return null
	for part in [["wait", request.wait], [request.action, request.hold]]:
		for _step in ceili(part[1] / step_seconds()):
			_bridge.hold(_Keys.named_by(part[0]))
			await _advance()
	return _Survey.of(_tree, _bridge)


func _save():
	if (automatic and automatic.idle_seconds > 0.0) or not _snapshots.can_save():
		return null
	var luck = _chance.save()
	if luck == null:
		return null
	var saved := _snapshots.save()
	saved.merge({"luck": luck, "held": _bridge._held, "frames": _Repeatable.frames()})
	saved.next_seed = _Repeatable.next_seed
	saved.player = automatic.player.memory if automatic else {}
	var bytes := var_to_bytes(saved)
	return [bytes.size(), Marshalls.raw_to_base64(bytes.compress(FileAccess.COMPRESSION_ZSTD))]


# What scripts log while they are half restored says nothing about the game.
func _load(snapshot: Array) -> void:
	var bytes := Marshalls.base64_to_raw(snapshot[1])
	var size := mini(int(snapshot[0]), MOST_SNAPSHOT_BYTES)
	var saved: Dictionary = bytes_to_var(bytes.decompress(size, FileAccess.COMPRESSION_ZSTD))
	Engine.print_error_messages = false
	_tree.paused = true
	_bridge.hold(saved.held)
	await _snapshots.restore(saved)
	Engine.print_error_messages = true
	_chance.start(saved.luck)
	_Repeatable.next_seed = saved.next_seed
	_Repeatable.origin = Engine.get_physics_frames() - saved.frames
	if automatic:
		automatic.player.memory = saved.player
		automatic.idle_seconds = 0.0


func _level(visited: Array):
	var inside := automatic.player.node() if automatic else null
	for type in ["CharacterBody3D", "CharacterBody2D", "Node3D", "Node2D"]:
		if inside == null:
			inside = _tree.root.find_children("*", type, true, false).pop_front()
	var ground := Rect2(visited[0], visited[1], visited[2], visited[3])
	return _Pictures.level(inside, ground) if inside else null
