extends RefCounted
# Puts back what an options menu changes in the engine itself: the window, the sound, the language
# and the bindings of keys.

const WINDOW := [
	"size",
	"content_scale_size",
	"content_scale_mode",
	"content_scale_aspect",
	"content_scale_factor"
]

var _tree: SceneTree
var _window: Array
var _accepts_quit: bool
var _locale := TranslationServer.get_locale()
var _buses := []
var _bindings := {}


func _init(tree: SceneTree) -> void:
	_tree = tree
	_window = WINDOW.map(tree.root.get)
	_accepts_quit = tree.auto_accept_quit
	for bus in AudioServer.bus_count:
		_buses.append([AudioServer.get_bus_volume_db(bus), AudioServer.is_bus_mute(bus)])
	for action in InputMap.get_actions():
		_bindings[action] = InputMap.action_get_events(action)


func restore() -> void:
	for index in WINDOW.size():
		if _tree.root.get(WINDOW[index]) != _window[index]:
			_tree.root.set(WINDOW[index], _window[index])
	_tree.auto_accept_quit = _accepts_quit
	if TranslationServer.get_locale() != _locale:
		TranslationServer.set_locale(_locale)
	for bus in mini(_buses.size(), AudioServer.bus_count):
		AudioServer.set_bus_volume_db(bus, _buses[bus][0])
		AudioServer.set_bus_mute(bus, _buses[bus][1])
	_restore_bindings()


func _restore_bindings() -> void:
	for action in InputMap.get_actions():
		if action not in _bindings:
			InputMap.erase_action(action)
	for action: StringName in _bindings:
		if not InputMap.has_action(action):
			InputMap.add_action(action)
		if InputMap.action_get_events(action) != _bindings[action]:
			InputMap.action_erase_events(action)
			for event: InputEvent in _bindings[action]:
				InputMap.action_add_event(action, event)
