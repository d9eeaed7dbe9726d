extends Panel
# A place that takes a thing from the bag.

signal given(item: String)


func _can_drop_data(_at: Vector2, item: Variant) -> bool:
	return item is String


func _drop_data(_at: Vector2, item: Variant) -> void:
	given.emit(item)
