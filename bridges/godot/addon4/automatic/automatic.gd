extends RefCounted
# Plays a game that has no adapter, by the scenario's [game] table: it starts the game, and says
# what state it is in and what it offers.

const _Census = preload("census.gd")
const _Devices = preload("../devices.gd")
const _Keys = preload("../keys.gd")
const _Menus = preload("menus.gd")
const _Offers = preload("offers.gd")
const _Player = preload("player.gd")
const _Project = preload("../project.gd")
const _Screen = preload("screen.gd")
const _Senses = preload("senses.gd")
const _Shortcuts = preload("shortcuts.gd")
const _Targets = preload("targets.gd")
const _Variables = preload("variables.gd")
const _View = preload("view.gd")
const START_SECONDS := 10.0  # for each button to appear, and then the player
const RETRY_SECONDS := 0.5  # between presses of an input that starts the game
const OVER_SECONDS := 10.0  # with the player lost, and no button to press

var player: _Player
var senses: _Senses
var shortcuts: _Shortcuts
var scene: String
var targets: Array = []
var offers: _Offers

var _bridge: Node
var _tree: SceneTree
var _census: _Census
var _screen: _Screen
var _settings: Dictionary
var _lost_seconds := 0.0
var _basis := []  # all that the offers were made from, besides the screen
var _buttons := 0  # on the screen


func _init(bridge: Node, settings: Dictionary) -> void:
	_bridge = bridge
	_tree = bridge.get_tree()
	_settings = settings
	_census = _Census.new(_tree)
	senses = _Senses.new(_tree)
	scene = settings.scene
	player = _Player.new(_tree, _census, settings.player, settings.has_axes)
	shortcuts = _Shortcuts.new(_tree, _census, player)
	if DisplayServer.get_name() == "headless":
		_tree.root.size = _Project.window_size()  # which is otherwise tiny


# Plays the scenario's `start` in a new scene. `advance` lets one step pass.
func begin(setup: Dictionary, advance: Callable) -> void:
	resume({})
	if _settings.start == null or OS.has_environment("UNCHEESE_LATER"):
		return
	for entry: String in [] if "scene" in setup else _settings.start:
		if _Keys.is_input(entry):
			await _press_until_it_starts(entry, advance)
		elif not await _wait_for(_Menus.press.bind(_tree, entry), advance):
			_bridge.error("game.start: no button or input '%s' turned up" % entry)
			return
		await advance.call()
	if _settings.player and not await _wait_for(player.is_alive, advance) and not player.node():
		_bridge.error("game.player: there is no such node in %s" % _scene_name())


func resume(players_memory: Dictionary) -> void:
	player.begin(players_memory)
	shortcuts.end_run()
	_lost_seconds = 0.0
	offers = null


# Takes in the screen as it is now.
func look() -> void:
	var was_printing := Engine.print_error_messages
	Engine.print_error_messages = false  # what our looking sets off is not the game's error
	var before := _screen
	_screen = _Screen.new(_census)
	targets = []
	if not _Devices.is_captured():
		targets = _Targets.new(_census, _screen, _Project.does("read_pointer")).found
	var basis := [_Devices.is_captured(), _screen.has_focus()]
	for target in targets:
		basis.append([target.name, target.uses, target.point])
	if offers == null or basis != _basis or not _screen.is_like(before):
		offers = _Offers.new(_screen, targets, _settings.taps)
	_basis = basis
	_buttons = targets.filter(func(each): return each.node is BaseButton).size()
	Engine.print_error_messages = was_printing


func after_step(seconds: float) -> void:
	_lost_seconds = 0.0 if _is_alive() or _buttons else _lost_seconds + seconds


func is_over() -> bool:
	return _lost_seconds > OVER_SECONDS


# Whether a snapshot would hold what matters. It does not hold what menus show.
func is_in_play() -> bool:
	return not _tree.paused and (player.is_alive() or is_same(_settings.player, ""))


func state() -> Dictionary:
	var was_printing := Engine.print_error_messages
	Engine.print_error_messages = false  # a getter may fail at a time when the game would not ask
	var values := {
		"room": _room_name(),
		"scene": _scene_name(),
		"screen": _View.screen_of(targets),
		"in_menu": _tree.paused or not player.is_alive(),
		"alive": _is_alive(),
		"in_bounds": player.is_in_bounds(),
	}
	if not values.in_bounds and _tree.current_scene:
		values.way_out = player.way_out()
	if player.node():
		values.player = player.motion()
		values.player.merge(_Variables.with_parts(player.node(), func(_child): return true))
	if _tree.current_scene:
		values.level = _Variables.with_parts(_tree.current_scene, _is_manager)
	values.labels = _View.labels_on(_screen)
	for node in _tree.root.get_children():
		if ProjectSettings.has_setting("autoload/" + node.name):
			values[String(node.name)] = _Variables.of(node)
	values.nested = _View.nested_in(_census, [player.node()])
	for name in values.keys():
		if values[name] is Dictionary and values[name].is_empty():
			values.erase(name)
	Engine.print_error_messages = was_printing
	return values


func _is_alive() -> bool:
	return player.is_alive() or not player.is_known()


func _scene_name() -> String:
	return _tree.current_scene.scene_file_path.trim_prefix("res://") if _tree.current_scene else ""


func _room_name() -> String:
	return _census.level().trim_prefix("res://") if _census.level() else _scene_name()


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
	for _press in int(START_SECONDS / RETRY_SECONDS) if _settings.player else 2:
		_bridge.hold({input: true})
		await advance.call()
		_bridge.hold({})
		if await _wait_for(has_started, advance, RETRY_SECONDS):
			return
