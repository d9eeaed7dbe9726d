extends RefCounted
# Shows the game to a person at its real speed, and reads what that person does.

const _Devices = preload("devices.gd")
const _Keys = preload("keys.gd")
const _Offers = preload("automatic/offers.gd")
const DRAW_USEC := 16_000
const MOST_BEHIND_USEC := 250_000
const OUR_DEVICE := 7
const LEAST_DRAG := 12.0  # pixels
const LEAST_LOOK := 24.0  # pixels in a step

var _due := 0
var _drawn := 0
var _bindings := {}  # the events that press each input
var _down := {}
var _tapped := {}
var _turn := Vector2.ZERO
var _pressed_at := Vector2.ZERO
var _strokes := []  # of the mouse: a button, where it went down, and where it came up


# Call it once in each frame.
func keep_pace() -> void:
	var now := Time.get_ticks_usec()
	_due = maxi(_due + int(1e6 / Engine.physics_ticks_per_second), now - MOST_BEHIND_USEC)
	OS.delay_usec(maxi(_due - now, 0))
	var since := now - _drawn
	RenderingServer.render_loop_enabled = since > (DRAW_USEC if now < _due else MOST_BEHIND_USEC)
	if RenderingServer.render_loop_enabled:
		_drawn = now
	if _bindings and Input.mouse_mode != _Devices.mouse_mode:
		Input.mouse_mode = _Devices.mouse_mode


# Takes the keys away from the game, which then gets them a step at a time, as a replay will.
func take_over(root: Window, inputs: Array) -> void:
	root.window_input.connect(_hear)
	for input: String in inputs:
		_bindings[input] = []
		if InputMap.has_action(input):
			for event in InputMap.action_get_events(input):
				_bindings[input].append(event.duplicate())
		elif _Keys.direct_event(input):
			_bindings[input].append(_Keys.direct_event(input))
	for action in InputMap.get_actions():
		for event in InputMap.action_get_events(action):
			event.device = OUR_DEVICE


# Returns the inputs that are down or were tapped since the last call, and any offer that was taken.
func take_what_was_done(offers: _Offers) -> Dictionary:
	var pressed := _tapped.merged(_down).keys()
	for look: String in _Keys.LOOKS:
		if _turn.dot(_Keys.LOOKS[look].normalized()) > LEAST_LOOK:
			pressed.append(look)
	if offers and _strokes:  # a key that was tapped meanwhile waits its turn
		return {"pressed": pressed, "taken": offers.nearest_to.callv(_strokes.pop_front())}
	var taken := ""
	for input: String in _tapped if offers else {}:
		taken = "press " + input if "press " + input in offers.gestures else taken
	_tapped = {}
	_turn = Vector2.ZERO
	return {"pressed": pressed, "taken": taken}


func _hear(event: InputEvent) -> void:
	if _Devices.is_sending or event.is_echo():
		return
	if event is InputEventMouseMotion and _Devices.is_captured():
		_turn += event.relative
	elif event is InputEventMouseButton and not _Devices.is_captured():
		_hear_click(event)
	for input: String in _bindings:
		for binding: InputEvent in _bindings[input].filter(
			func(each): return each.is_match(event, false)
		):
			var is_down := event.is_pressed()
			if event is InputEventJoypadMotion:
				is_down = event.axis_value * binding.axis_value > 0.5
			if is_down and input not in _down:
				_down[input] = true
				_tapped[input] = true
			elif not is_down:
				_down.erase(input)


func _hear_click(event: InputEventMouseButton) -> void:
	if event.pressed:
		_pressed_at = event.position
	else:
		var is_drag := event.position.distance_to(_pressed_at) > LEAST_DRAG
		_strokes.append([event.button_index, _pressed_at, event.position if is_drag else null])
