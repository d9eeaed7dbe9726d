extends RefCounted
# Makes the event for an input: an action of the input map, or a key that is named as in "KEY_W".


static func is_input(name: String) -> bool:
	return InputMap.has_action(name) or code_of(name) != KEY_NONE


# Returns the inputs in an action such as "left+jump", as hold() takes them.
static func named_by(action: String) -> Dictionary:
	var inputs := {}
	for input in action.split("+"):
		inputs[input] = true
	return inputs


static func code_of(name: String) -> Key:
	if not name.begins_with("KEY_"):
		return KEY_NONE
	return OS.find_keycode_from_string(name.trim_prefix("KEY_").replace("_", " "))


static func event_for(name: String, strength: float) -> InputEvent:
	if not InputMap.has_action(name):
		var key := InputEventKey.new()
		key.keycode = code_of(name)
		key.physical_keycode = key.keycode
		key.pressed = strength > 0.0
		return key
	var event := InputEventAction.new()
	event.action = name
	event.pressed = strength > 0.0
	event.strength = strength
	return event
