extends Node
# Lets uncheese play a Godot 4 project. An adapter extends this script, and overrides any of the
# functions that have no underscore. Without a port and a token, it only starts your game.

const Json = preload("json.gd")
const UncheeseKeys = preload("keys.gd")
const UncheeseServices = preload("services.gd")
const UncheeseWriter = preload("writer.gd")
const CONNECT_MILLISECONDS = 5000
const NEWLINE = 10

# For `--attach` only: the two values that uncheese prints.
@export var port := 0
@export var token := ""

# "wait" and the project's own input map actions, unless you set it. "left+jump" holds both.
var actions := []
# Physics frames that pass in one step.
var frames_per_step := UncheeseServices.USUAL_FRAMES

var _peer := StreamPeerTCP.new()
var _scene: PackedScene  # kept, so that it stays in the cache between runs
var _refusal := {}
var _errors := []
var _nan := "null"
var _writer := UncheeseWriter.new()
var _uncheese := UncheeseServices.new(self)


# The scene that a run starts in. It is built anew for every run.
func scene_path(setup: Dictionary) -> String:
	var named: String = setup.get("scene", _uncheese.automatic.scene) if _uncheese.automatic else ""
	if named:
		return named if "://" in named else "res://" + named
	return ProjectSettings.get_setting("application/run/main_scene")


# Called once the new scene is ready: apply the setup here. May await.
func reset(_run_seed: int, _setup: Dictionary):
	pass


# Holds the inputs named by the action and by its arguments, such as {"jump": true, "left": 0.5}.
func step(action: String, args: Dictionary):
	hold(args.merged(UncheeseKeys.named_by(action), true))


# What goals may read: numbers, booleans, strings, vectors, arrays and dictionaries.
func state() -> Dictionary:
	return _uncheese.automatic.state() if _uncheese.automatic else {}


func legal() -> Array:
	return actions + _uncheese.offered()


func done() -> bool:
	return _uncheese.automatic != null and _uncheese.automatic.is_over()


# A node of the scene being played.
func node(path: NodePath) -> Node:
	return get_tree().current_scene.get_node(path)


# Call from reset() when there is no such start. The run then counts in no rate.
func invalid(why: String) -> void:
	_refusal = {"invalid": why}


# Reports that the game has broken, as when one of its own checks fails.
func error(what: String) -> void:
	_refusal = {"error": what}


# Reports an error, and lets the run go on.
func log_error(what: String) -> void:
	_errors.append(what)


# Presses these inputs and releases all others. One that is pressed already stays pressed.
func hold(inputs: Dictionary) -> void:
	_uncheese.keys.hold(inputs)


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		if OS.has_environment("UNCHEESE_PORT"):
			port = int(OS.get_environment("UNCHEESE_PORT"))
			token = OS.get_environment("UNCHEESE_TOKEN")
		if port != 0 and token != "":
			_uncheese.prepare()
		_start.call_deferred()
	elif what == NOTIFICATION_EXIT_TREE and _uncheese.is_serving:
		_send({"quit": true})


func _start() -> void:
	var is_the_scene := get_tree().current_scene == self
	if port == 0 or token == "":
		if is_the_scene:
			get_tree().change_scene_to_file(scene_path({}))
	elif _connect():
		if is_the_scene:
			get_tree().current_scene = null  # or the game's own change of scene would free this node
		_serve()
	else:
		Engine.print_error_messages = true
		printerr("uncheese: nothing listens on port %d" % port)
		get_tree().quit(1)


func _connect() -> bool:
	_peer.connect_to_host("127.0.0.1", port)
	var deadline := Time.get_ticks_msec() + CONNECT_MILLISECONDS
	while _peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		if Time.get_ticks_msec() > deadline:
			return false
		OS.delay_msec(1)
		_peer.poll()
	if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		return false
	_peer.set_no_delay(true)
	_send({"token": token})
	return true


# Godot emits physics_frame just before the nodes' _physics_process, even while paused.
# Waiting there for each request keeps the engine in lock-step.
func _serve() -> void:
	await _uncheese.settle()
	var request := _receive()
	while not request.is_empty():
		_uncheese.is_serving = true
		var reply := await _answer(request)
		_uncheese.is_serving = false
		_send(reply)
		request = _receive()
	_uncheese.end_run()
	get_tree().quit()


func _answer(request: Dictionary) -> Dictionary:
	match request.op:
		"hello":
			return _hello(request)
		"reset":
			await _restart(int(request.seed), request.get("setup", {}))
			await get_tree().physics_frame
		"step":
			if not await _uncheese.take_offer(request.action):
				await step(request.action, request.get("args", {}))
			await _uncheese.play_step()
		_:
			return await _uncheese.answer(request)
	_uncheese.look()
	return _reply()


func _hello(request: Dictionary) -> Dictionary:
	_nan = "NaN" if request.get("nan", false) else "null"
	var reply := _uncheese.hello(request)
	reply.own_actions = not actions.is_empty()
	if actions.is_empty() and "godot" in request:
		actions = ["wait"] + request.godot.inputs
	elif actions.is_empty():
		actions = ["wait"]
		for input in InputMap.get_actions():
			if not String(input).begins_with("ui_"):
				actions.append(String(input))
	reply.merge({"protocol": 1, "actions": actions, "step_seconds": _uncheese.step_seconds()})
	return reply


func _restart(run_seed: int, setup: Dictionary):
	_refusal = {}
	_uncheese.end_run()
	get_tree().paused = false
	if get_tree().current_scene:
		get_tree().current_scene.queue_free()
	await get_tree().physics_frame  # the old scene and its last inputs go with this frame

	Engine.print_error_messages = true  # a scene that does not load is the game's own error
	var path := scene_path(setup)
	_scene = load(path) if ResourceLoader.exists(path) else null
	if _scene == null:
		error("there is no scene at '%s', or it does not load" % path)
		return
	await _uncheese.start_run(_scene, run_seed, setup)
	await reset(run_seed, setup)


func _reply() -> Dictionary:
	if not _refusal.is_empty():
		return _refusal
	var values = state()
	if not values is Dictionary or values.is_empty():
		return {"error": "state() returned nothing; the game's log shows any script error"}
	var reply := {"state": values, "legal": legal(), "done": done(), "errors": _errors}
	_errors = []
	return _uncheese.with_what_ran(reply)


func _send(message: Dictionary) -> void:
	_peer.put_data((_writer.write(message, _nan) + "\n").to_utf8_buffer())


# Blocks until a request arrives. It is empty once uncheese has hung up.
func _receive() -> Dictionary:
	var line := PackedByteArray()
	while line.is_empty() or line[-1] != NEWLINE:
		var result := _peer.get_data(maxi(1, _peer.get_available_bytes()))
		if result[0] != OK:
			return {}
		line.append_array(result[1])
	return JSON.parse_string(line.get_string_from_utf8())
