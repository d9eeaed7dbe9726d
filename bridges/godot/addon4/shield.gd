extends Node
# Keeps a person's events from a game in a window, which gets only those that uncheese sends.

const _Devices = preload("devices.gd")


# The last node in the tree is the first to hear an event.
func put_on(root: Window) -> void:
	process_mode = PROCESS_MODE_ALWAYS
	root.add_child(self, false, INTERNAL_MODE_BACK)


func _input(_event: InputEvent) -> void:
	if not _Devices.is_sending:
		get_viewport().set_input_as_handled()
