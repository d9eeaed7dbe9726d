extends RefCounted
# All that the bridge does besides resetting and stepping: snapshots, pictures, windows, and playing
# with no adapter. It is kept apart so that no name in it can clash with one in an adapter.
#
# The names of scripts begin with an underscore, since a game's own class_name would hide them.

const _Automatic = preload("automatic/automatic.gd")
const _Chance = preload("snapshots/chance.gd")
const _Devices = preload("devices.gd")
const _Fence = preload("fence/fence.gd")
const _Files = preload("files.gd")
const _Gestures = preload("automatic/gestures.gd")
const _Keys = preload("keys.gd")
const _Outset = preload("outset.gd")
const _Pictures = preload("pictures.gd")
const _Pointer = preload("pointer.gd")
const _Project = preload("project.gd")
const _Repeatable = preload("repeatable.gd")
const _Shield = preload("shield.gd")
const _Snapshots = preload("snapshots/snapshots.gd")
const _Watched = preload("window.gd")
const BITS := "res://addons/uncheese/ran.tres"  # which the probes in a copy's scripts set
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
var pointer := _Pointer.new()
var keys := _Keys.new(pointer)

var _bridge: Node
var _tree: SceneTree
var _snapshots: _Snapshots
var _chance := _Chance.new()
var _outset: _Outset
var _window: _Watched
var _studied := {}
var _gestures := _Gestures.new(keys, pointer, _pass_frames)
var _makes_offers := false
var _took_a_shortcut := false
var _bits: BitMap = load(BITS) if ResourceLoader.exists(BITS) else null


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
		pointer.moves_the_real_one = _Project.does("read_pointer")
		_Shield.new().put_on(_tree.root)
	_outset.note_options()
	return {
		"more_actions": _makes_offers,
		"snapshots": true,
		"approximate": true,
		"pictures": window == "film",
		"levels": true,
		"up": "y",
		"unknown_inputs": _unknown(request.godot) if "godot" in request else [],
		"input_map": Array(InputMap.get_actions()).map(str),
		"ignores_clock": automatic != null and not _Project.does("read_clock"),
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
		"bindings":
			reply = {"bindings": _bindings()}
		"listen":
			_window.take_over(_tree.root, request.inputs)
			pointer.moves_the_real_one = false
			reply = {"pressed": []}
		"pressed":
			reply = _window.take_what_was_done(automatic.offers if _makes_offers else null)
	return with_what_ran(reply)


func with_what_ran(reply: Dictionary) -> Dictionary:
	if _bits:
		reply.ran = Marshalls.raw_to_base64(_bits.data.data)
		_bits.create(_bits.get_size())
	return reply


func step_seconds() -> float:
	return float(_bridge.frames_per_step) / Engine.physics_ticks_per_second


# Does what an offered action says, and returns whether it is one.
func take_offer(action: String) -> bool:
	if not _makes_offers or " " not in action:
		return false
	if action.begins_with(automatic.shortcuts.VERB):
		automatic.shortcuts.take(action)
		_took_a_shortcut = true
		return true
	if automatic.offers == null:  # after a load
		automatic.look()
	var gesture := automatic.offers.gesture_of(action)
	if gesture:
		keys.hold({})
		await _gestures.callv(gesture[0], gesture.slice(1))
	return not gesture.is_empty()


func offered() -> Array:
	return automatic.offers.actions if _makes_offers else []


func play_step() -> void:
	if automatic:
		automatic.player.before_step()
		automatic.shortcuts.before_step()
	await _advance()
	if automatic:
		automatic.after_step(step_seconds())


# What the game logs while it is torn down, it would never log for a player.
func end_run() -> void:
	Engine.print_error_messages = false
	keys.hold({})
	if automatic:
		pointer.rest()
		_outset.end_run()


# Starts a scene in new physics worlds, since the order of contacts depends on a world's past.
func start_run(packed: PackedScene, run_seed: int, setup: Dictionary) -> void:
	Engine.print_error_messages = false
	if _tree.current_scene:  # the last run's change of scene has only now been made
		_tree.current_scene.free()
	var refers_to_scene := automatic and _outset.restore()
	if _bits and _took_a_shortcut:  # the last frame of that run is no part of this one
		_bits.create(_bits.get_size())
	_took_a_shortcut = false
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


# Takes in the screen, and notes how the nodes of a new scene are made before the game can free any.
func look() -> void:
	if automatic:
		automatic.look()
	var scene := _tree.current_scene
	if scene and scene.scene_file_path not in _studied:
		_studied[scene.scene_file_path] = true
		_snapshots.study_scene()


func _advance() -> void:
	await _pass_frames(_bridge.frames_per_step)


func _pass_frames(count: int) -> void:
	for _frame in count:
		if _window:
			_window.keep_pace()
		if automatic and _Project.does("ask_if_on_screen"):
			automatic.senses.look()
		keys.advance()
		await _tree.physics_frame
	if automatic:
		automatic.senses.advance(float(count) / Engine.physics_ticks_per_second)


func _configure(settings: Dictionary) -> void:
	automatic = _Automatic.new(_bridge, settings)
	keys.uses_bindings = true
	_Devices.deliver_between_frames(_tree)
	_makes_offers = _bridge.actions.is_empty()
	if settings.step or _bridge.frames_per_step == USUAL_FRAMES:  # or else an adapter has chosen
		var seconds: float = settings.step if settings.step else STEP_SECONDS
		_bridge.frames_per_step = maxi(roundi(seconds * Engine.physics_ticks_per_second), 1)


# An adapter with its own actions or its own step() decides what a name means.
func _unknown(settings: Dictionary) -> Array:
	var methods: Array = _bridge.get_script().get_script_method_list()
	var has_own_step := methods.filter(func(each): return each.name == "step").size() > 1
	if has_own_step or not _bridge.actions.is_empty():
		return []
	var inputs: Array = settings.inputs + settings.taps
	return inputs.filter(func(input): return input != "wait" and not _Keys.is_input(input))


# Returns for each action of the input map the keys that are bound to it, by their names as inputs.
static func _bindings() -> Dictionary:
	var bindings := {}
	for action in InputMap.get_actions():
		bindings[action] = []
		for event in InputMap.action_get_events(action):
			if event is InputEventKey:
				var name := OS.get_keycode_string(
					event.keycode if event.keycode else event.physical_keycode
				)
				bindings[action].append("KEY_" + name.to_upper())
			elif event is InputEventMouseButton:
				bindings[action].append(
					(
						_Keys.MOUSE_BUTTONS.find_key(event.button_index)
						if event.button_index < 3
						else "MOUSE_OTHER"
					)
				)
	return bindings


func _save():
	if (automatic and not automatic.is_in_play()) or not _snapshots.can_save():
		return null
	var luck = _chance.save()
	if luck == null:
		return null
	var saved := _snapshots.save()
	saved.merge({"luck": luck, "held": keys.held, "frames": _Repeatable.frames()})
	saved.next_seed = _Repeatable.next_seed
	saved.mouse = [pointer.at, _Devices.mouse_mode]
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
	keys.hold(saved.held)
	if automatic and pointer.at != saved.mouse[0]:
		pointer.move(saved.mouse[0])
	await _snapshots.restore(saved)
	Engine.print_error_messages = true
	_chance.start(saved.luck)
	_Repeatable.next_seed = saved.next_seed
	_Repeatable.origin = Engine.get_physics_frames() - saved.frames
	if automatic:
		_Devices.mouse_mode = saved.mouse[1]
		automatic.resume(saved.player)


func _level(visited: Array):
	var inside := automatic.player.node() if automatic else null
	for type in ["CharacterBody3D", "CharacterBody2D", "Node3D", "Node2D"]:
		if inside == null:
			inside = _tree.root.find_children("*", type, true, false).pop_front()
	var ground := Rect2(visited[0], visited[1], visited[2], visited[3])
	return _Pictures.level(inside, ground) if inside else null
