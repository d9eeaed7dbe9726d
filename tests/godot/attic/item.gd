extends Resource

@export var price := 1
@export var parts: Array[Resource] = []
