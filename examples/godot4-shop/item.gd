extends Label
# A thing in the bag, which can be dragged.


func _get_drag_data(_at: Vector2) -> Variant:
	return text
