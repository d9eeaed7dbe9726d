extends RefCounted
# Lists the actions that one screen offers beside the keys that are held, and what each does.

const _Devices = preload("../devices.gd")
const _Project = preload("../project.gd")
const _Screen = preload("screen.gd")
const _Targets = preload("targets.gd")
const CLOSE := "close the window"
const ARROWS := ["ui_left", "ui_right", "ui_up", "ui_down"]
const WORDS := ["Ada", "12"]
const SLIDER_STOPS := {"low": 0.0, "half": 0.5, "high": 1.0}
const PLACES := Vector2i(7, 5)  # odd, so that one is the middle
const MOST_DROPS := 16  # things, for each one that is dragged

static var _places := {}  # as shares of the window, by name

# For each action, the name of its gesture and that gesture's arguments. A drag is not among them.
var gestures := {}
var actions: Array[String] = []

var _screen: _Screen
var _sources := {}  # the points of what can be dragged, by name
var _drops := {}
var _spans := {}  # of the control at each point


func _init(screen: _Screen, targets: Array, taps: Array) -> void:
	_screen = screen
	for input: String in taps:
		if input not in ARROWS or screen.has_focus():
			gestures["press " + input] = ["tap", input]
	if _Project.does("save"):
		gestures[CLOSE] = ["close"]
	for target: _Targets.UncheeseTarget in targets:
		_offer(target)
		_spans[target.point] = target.span
	if _Project.does("read_clicks") and not _Devices.is_captured():
		_offer_places()
	actions.assign(gestures.keys())
	for source: String in _sources:
		var start := "drag %s to " % source
		for drop: String in _drops:
			if drop != source:
				actions.append(start + drop)


# Returns a gesture and its arguments, or nothing for an action that is not on offer.
func gesture_of(action: String) -> Array:
	for source: String in _sources if action.begins_with("drag ") else {}:
		var drop := action.trim_prefix("drag %s to " % source)
		if drop in _drops:
			return ["drag", _sources[source], _drops[drop]]
	return gestures.get(action, [])


# Returns the action that comes nearest to what a person did with the mouse, or "" for a miss.
# A click has no `to`.
func nearest_to(button: MouseButton, from: Vector2, to: Variant) -> String:
	if to != null and _sources:
		var action := "drag %s to %s" % [_nearest(_sources, from), _nearest(_drops, to)]
		if action in actions:
			return action
	var points := {}
	var is_a_hit := false
	for action: String in gestures:
		var gesture: Array = gestures[action]
		var is_click: bool = gesture[0] in ["click", "scroll"] and gesture[2] == button
		if is_click or (gesture[0] == "type" and button == MOUSE_BUTTON_LEFT):
			var span: Rect2 = _spans.get(gesture[1], Rect2())
			if span.has_point(from) and not is_a_hit:
				is_a_hit = true
				points.clear()
			if span.has_point(from) or not (is_a_hit or span.has_area()):
				points[action] = from if gesture[1] == null else gesture[1]
	return _nearest(points, from if to == null else to)


static func _nearest(points: Dictionary, to: Vector2) -> String:
	var distances := points.values().map(to.distance_to)
	return points.keys()[distances.find(distances.min())] if points else ""


func _offer(target: _Targets.UncheeseTarget) -> void:
	var name := target.name
	var uses := target.uses
	if target.item >= 0:
		gestures["choose " + name] = ["choose", target.node, target.item]
	elif uses & _Targets.Use.CLICK:
		_offer_clicks(name, target.point, uses & _Targets.Use.CUSTOM or target.node is ItemList)
	elif (
		uses == _Targets.Use.DROP
		and not target.node is Control
		and _screen.is_open_at(target.point)
	):
		gestures["click " + name] = ["click", target.point, MOUSE_BUTTON_LEFT]
		gestures["aim at " + name] = ["hover", target.point]
	if uses & _Targets.Use.HOVER:
		gestures["hover over " + name] = ["hover", target.point]
	for word: String in WORDS if uses & _Targets.Use.TYPE else []:
		gestures['type "%s" into %s' % [word, name]] = ["type", target.point, word]
	for stop: String in SLIDER_STOPS if uses & _Targets.Use.SLIDE else {}:
		var point := _along(target.span.grow(-1), SLIDER_STOPS[stop], target.node is VSlider)
		gestures["slide %s to %s" % [name, stop]] = ["click", point, MOUSE_BUTTON_LEFT]
		_spans[point] = target.span
	if uses & _Targets.Use.SCROLL:
		_offer_wheel(" " + name, target.point)
	if uses & _Targets.Use.DRAG:
		_sources[name] = target.point
	if uses & _Targets.Use.DROP or (uses & _Targets.Use.CUSTOM and _drops.size() < MOST_DROPS):
		_drops[name] = target.point


func _offer_clicks(name: String, point: Vector2, hears_all_buttons: bool) -> void:
	gestures["click " + name] = ["click", point, MOUSE_BUTTON_LEFT]
	if hears_all_buttons and _Project.does("right_click"):
		gestures["right-click " + name] = ["click", point, MOUSE_BUTTON_RIGHT]
	if hears_all_buttons and _Project.does("double_click"):
		gestures["double-click " + name] = ["double_click", point]


# With no point, the pointer stays where it is.
func _offer_wheel(what: String, point: Variant) -> void:
	gestures["scroll%s up" % what] = ["scroll", point, MOUSE_BUTTON_WHEEL_UP]
	gestures["scroll%s down" % what] = ["scroll", point, MOUSE_BUTTON_WHEEL_DOWN]


# The middle is offered even where it is covered, since a script's _input() hears every click.
func _offer_places() -> void:
	var window := _screen.window
	var reads_pointer := _Project.does("read_pointer")
	for name: String in _named_places():
		var point: Vector2 = window.position + _places[name] * window.size
		if reads_pointer:
			_drops[name] = point
		if _places[name] == Vector2(0.5, 0.5) or (reads_pointer and _screen.is_open_at(point)):
			_offer_clicks("at " + name, point, true)
	if _Project.does("scroll"):
		_offer_wheel("", null)


# A place goes by its pixels in the project's own window size, whatever size the window has now.
static func _named_places() -> Dictionary:
	for index in 0 if _places else PLACES.x * PLACES.y:
		var cell := Vector2(index % PLACES.x, floori(index / float(PLACES.x)))
		var share := (cell + Vector2(0.5, 0.5)) / Vector2(PLACES)
		_places[str(Vector2i(share * Vector2(_Project.window_size())))] = share
	return _places


static func _along(rect: Rect2, share: float, is_upright: bool) -> Vector2:
	return (
		rect.position
		+ rect.size * (Vector2(0.5, 1.0 - share) if is_upright else Vector2(share, 0.5))
	)
