extends RefCounted
# What is on the screen at one moment, and what a click at a point would get to.
#
# Godot's own hit test needs the pointer to go there, which the game would notice.

const _Census = preload("census.gd")
const _Pointer = preload("../pointer.gd")
const ABOVE_ALL_LAYERS := 1 << 20
# Where a control is tried, as shares of its size, since its middle may be covered.
const SPOTS := [
	Vector2(0.5, 0.5), Vector2(0.2, 0.2), Vector2(0.8, 0.8), Vector2(0.2, 0.8), Vector2(0.8, 0.2)
]

var controls: Array[Control] = []  # that are visible, in the order of the tree
var solid: Array[Control] = []  # those of them that the mouse can hit
var window := _Pointer.window()
var modal: Window  # a dialog or a popup, which takes all input

var _stack: Array[Control] = []  # the solid ones, the topmost first
var _rects: Array[Rect2] = []
var _transforms := {}  # to the window, by viewport


func _init(census: _Census) -> void:
	for each: Window in census.windows:
		if each.visible and (each.exclusive or each.popup_window) and not each.unfocusable:
			modal = each
	var by_layer := {}
	for control: Control in census.controls():
		if control.is_visible_in_tree() and _is_shown(control.get_viewport()):
			controls.append(control)
			if control.mouse_filter != Control.MOUSE_FILTER_IGNORE:
				solid.append(control)
				by_layer.get_or_add(_layer_of(control), []).append(control)
	var layers := by_layer.keys()
	layers.sort()
	for layer: int in layers:
		_stack.append_array(by_layer[layer])
	_stack.reverse()
	for control in _stack:
		_rects.append(rect_of(control))


func has_focus() -> bool:
	var root: Window = Engine.get_main_loop().root
	return (modal if modal else root).gui_get_focus_owner() != null


# Whether the same controls lie in the same places.
func is_like(other: RefCounted) -> bool:
	return other._stack == _stack and other._rects == _rects and other.modal == modal


func rect_of(control: Control) -> Rect2:
	return to_window(control) * Rect2(Vector2.ZERO, control.size)


func to_window(item: CanvasItem) -> Transform2D:
	return _transforms_of(item.get_viewport()) * item.get_global_transform_with_canvas()


# Returns where a node of the world is seen, or null.
func point_of(node: Node) -> Variant:
	var viewport := node.get_viewport()
	if not _is_shown(viewport) or not node.is_visible_in_tree():
		return null
	var point: Vector2
	if node is Node2D:
		point = to_window(node).origin
	else:
		var camera := viewport.get_camera_3d()
		if camera == null or camera.is_position_behind(node.global_position):
			return null
		point = _transforms_of(viewport) * camera.unproject_position(node.global_position)
	return point if window.has_point(point) else null


# Returns a point in a part of a control at which a click gets to it, or null.
func way_to(control: Control, part: Rect2) -> Variant:
	var rect := (to_window(control) * part).intersection(window)
	for spot: Vector2 in SPOTS if rect.has_area() else []:
		var point := rect.position + spot * rect.size
		var taker := _topmost_at(point)
		while taker and taker != control and taker.mouse_filter != Control.MOUSE_FILTER_STOP:
			taker = taker.get_parent_control()
		if taker == control:
			return point
	return null


# Whether a click at a point gets past all controls, to the world.
func is_open_at(point: Vector2) -> bool:
	var taker := _topmost_at(point)
	while taker and taker.mouse_filter != Control.MOUSE_FILTER_STOP:
		taker = taker.get_parent_control()
	return modal == null and (taker == null or taker is SubViewportContainer)


func _topmost_at(point: Vector2) -> Control:
	for index in _rects.size():
		if _rects[index].has_point(point) and not _is_clipped(_stack[index], point):
			return _stack[index]
	return null


func _is_clipped(control: Control, point: Vector2) -> bool:
	var parent := control.get_parent_control()
	while parent and (not parent.clip_contents or rect_of(parent).has_point(point)):
		parent = parent.get_parent_control()
	return parent != null


func _is_shown(viewport: Viewport) -> bool:
	if viewport is Window:
		return viewport == modal if modal else viewport.visible
	var holder := viewport.get_parent() as SubViewportContainer
	return holder != null and holder.is_visible_in_tree() and _is_shown(holder.get_viewport())


func _transforms_of(viewport: Viewport) -> Transform2D:
	if viewport not in _transforms:
		_transforms[viewport] = viewport.get_screen_transform()
	return _transforms[viewport]


static func _layer_of(control: Control) -> int:
	var layer := control.get_canvas_layer_node()
	var is_in_a_dialog := control.get_window() != control.get_tree().root
	return (layer.layer if layer else 0) + ABOVE_ALL_LAYERS * int(is_in_a_dialog)
