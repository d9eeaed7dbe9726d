extends RefCounted
# Plays a game that has no adapter, by the scenario's [game] table: it starts the game, says what
# state it is in, and gets it going again after a death.

const _Keys = preload("../keys.gd")
const _Menus = preload("menus.gd")
const _Player = preload("player.gd")
const _Senses = preload("senses.gd")
const _Variables = preload("variables.gd")
const START_SECONDS := 10.0  # for each button to appear, and then the player
const RETRY_SECONDS := 0.5  # between presses of an input that starts the game, or of a button
const OVER_SECONDS := 5.0  # with no player, or in a pause

var player: _Player
var senses: _Senses
var scene: String
# Game time in which the player could not play.
var idle_seconds := 0.0

var _bridge: Node
var _tree: SceneTree
var _start: Array
var _has_player: bool


func _init(bridge: Node) -> void:
	_bridge = bridge
	_tree = bridge.get_tree()
	senses = _Senses.new(_tree)
	var size := Vector2i(
		ProjectSettings.get_setting("display/window/size/viewport_width"),
		ProjectSettings.get_setting("display/window/size/viewport_height")
	)
	if DisplayServer.get_name() == "headless":
		_tree.root.size = size  # which is otherwise tiny


func configure(settings: Dictionary) -> void:
	scene = settings.scene
	_start = settings.start
	_has_player = settings.player != ""
	player = _Player.new(_tree, settings.player)


# Gets from a new scene to where the player can play. `advance` lets one step pass.
func begin(setup: Dictionary, advance: Callable) -> void:
	player.memory = {}
	for entry: String in [] if "scene" in setup else _start:
		if _Keys.is_input(entry):
			await _press_until_it_starts(entry, advance)
		elif not await _wait_for(_Menus.press.bind(_tree, entry), advance):
			_bridge.error("game.start: no button or input '%s' turned up" % entry)
			return
		await advance.call()
	if _has_player and not await _wait_for(player.is_alive, advance) and player.node() == null:
		_bridge.error("game.player: there is no such node in %s" % _scene_name())
	idle_seconds = 0.0


func after_step(seconds: float) -> void:
	var presses := int(idle_seconds / RETRY_SECONDS)
	idle_seconds = 0.0 if _is_alive() and not _tree.paused else idle_seconds + seconds
	if int(idle_seconds / RETRY_SECONDS) > presses:
		_Menus.go_on(_tree)


func is_over() -> bool:
	return idle_seconds > OVER_SECONDS


func state() -> Dictionary:
	var values := {"scene": _scene_name(), "alive": _is_alive(), "in_bounds": player.is_in_bounds()}
	if player.node():
		values.player = player.motion()
		values.player.merge(_Variables.with_parts(player.node(), func(_child): return true))
	if _tree.current_scene:
		values.level = _Variables.with_parts(_tree.current_scene, _is_manager)
	for node in _tree.root.get_children():
		if ProjectSettings.has_setting("autoload/" + node.name):
			values[String(node.name)] = _Variables.of(node)
	for name in values.keys():
		if values[name] is Dictionary and values[name].is_empty():
			values.erase(name)
	return values


func _is_alive() -> bool:
	return player.is_alive() or not _has_player


func _scene_name() -> String:
	return _tree.current_scene.scene_file_path.trim_prefix("res://") if _tree.current_scene else ""


static func _is_manager(node: Node) -> bool:
	return node.get_class() == "Node" or node is CanvasLayer


func _wait_for(has_come: Callable, advance: Callable, seconds := START_SECONDS) -> bool:
	for _step in ceili(seconds * Engine.physics_ticks_per_second / _bridge.frames_per_step):
		if has_come.call():
			return true
		await advance.call()
	return false


# A title screen may ignore keys while it fades in.
func _press_until_it_starts(input: String, advance: Callable) -> void:
	var title := _scene_name()
	var has_started := func(): return _scene_name() != title or player.is_alive()
	for _press in int(START_SECONDS / RETRY_SECONDS) if _has_player else 2:
		_bridge.hold({input: true})
		await advance.call()
		_bridge.hold({})
		if await _wait_for(has_started, advance, RETRY_SECONDS):
			return
