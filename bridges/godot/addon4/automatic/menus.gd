extends RefCounted
# Presses a button that the scenario's `start` names.


# Returns whether there was such a button.
static func press(tree: SceneTree, label: String) -> bool:
	for button: BaseButton in tree.root.find_children("", "BaseButton", true, false):
		var text: String = button.text.strip_edges() if button is Button else ""
		if label in [text, String(button.name)] and _can_be_pressed(button):
			button.button_down.emit()
			if button.toggle_mode:
				button.button_pressed = not button.button_pressed
			button.pressed.emit()
			button.button_up.emit()
			return true
	return false


static func _can_be_pressed(button: BaseButton) -> bool:
	return button.is_visible_in_tree() and button.can_process() and not button.disabled
