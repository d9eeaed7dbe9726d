extends RefCounted
# Names where the player got out of the level, from the last places that the player has been.

const _Level = preload("../level.gd")
const STEPS := 40  # which outlasts a jump

var _trail: Array[Vector3] = []


func see(player: Node) -> void:
	_trail.append(_Level.point_of(player))
	if _trail.size() > STEPS:
		_trail.pop_front()


# Returns the last opening in a wall or floor of tiles, or else the last thing that was passed over.
func describe(level: _Level, ground: Array, scene: Node) -> String:
	var layers := ground.filter(func(node): return node.is_class("TileMapLayer"))
	for index in range(_trail.size() - 1, -1, -1):
		var point := _trail[index]
		for layer in layers:
			var tile: Vector2i = layer.local_to_map(layer.to_local(Vector2(point.x, point.y)))
			if _is_opening(layer, tile):
				return "through the empty tile %s of %s" % [tile, scene.get_path_to(layer)]
		var down := Vector3.DOWN if level.is_3d else Vector3.UP
		var below = level.shape_on_ray(point, point + down * level.far).get("collider")
		if below is Node and below not in layers:
			# A node that a script has made has no name that its maker would know.
			return "off %s" % String(scene.get_path_to(below)).get_slice("/@", 0)
	return ""


static func _is_opening(layer: Node, tile: Vector2i) -> bool:
	var is_solid := func(at: Vector2i) -> bool: return _is_solid(layer, at)
	var walls := func(way: Vector2i) -> bool: return [tile + way, tile - way].all(is_solid)
	return not is_solid.call(tile) and [Vector2i.UP, Vector2i.LEFT].any(walls)


static func _is_solid(layer: Node, tile: Vector2i) -> bool:
	var data: TileData = layer.get_cell_tile_data(tile)
	var physics := range(layer.tile_set.get_physics_layers_count() if data else 0)
	return physics.any(func(each): return data.get_collision_polygons_count(each) > 0)
