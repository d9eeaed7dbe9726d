extends RefCounted
# Finds what the pointer could use on a screen, and in which ways.

enum Use {
	CLICK = 1, CUSTOM = 2, HOVER = 4, DRAG = 8, DROP = 16, SLIDE = 32, TYPE = 64, SCROLL = 128
}

const _Census = preload("census.gd")
const _Names = preload("names.gd")
const _Project = preload("../project.gd")
const _Screen = preload("screen.gd")
const _Sources = preload("sources.gd")
const MOST_ALIKE := 24  # things with one name, or items of one list
const MOST_SIGHTS := 12


class UncheeseTarget:
	var node: Node
	var names: PackedStringArray  # without its numbers, and with them
	var name: String  # which no other on the screen has
	var uses: int
	var point: Vector2
	var span: Rect2
	var item := -1  # of a popup menu


static var _follows := RegEx.create_from_string("(?i)drag|mouse_?position|MouseMotion")
static var _may_follow := {}  # by the script and the scene of a thing

var found: Array[UncheeseTarget] = []

var _screen: _Screen
var _alike := {}


# With `wants_sights`, it adds what only stands in the world, as something to aim at.
func _init(census: _Census, screen: _Screen, wants_sights: bool) -> void:
	_screen = screen
	if screen.modal is PopupMenu:
		_add_menu(screen.modal)
	for control in [] if screen.modal is PopupMenu else screen.solid:
		if control.can_process():
			_add_control(control)
	if screen.modal == null:
		for collider: Node in census.colliders if _Project.does("pick") else {}:
			_add_collider(collider)
		if wants_sights:
			_add_sights(census)
	_name_all()


func _add_control(control: Control) -> void:
	if control is TabBar or control is ItemList:
		_add_items(control)
	elif control is Tree:
		_add_rows(control)
	else:
		var uses := _uses_of(control)
		if uses:
			_add(control, uses, _screen.way_to(control, Rect2(Vector2.ZERO, control.size)))


static func _uses_of(control: Control) -> int:
	var uses := Use.HOVER if _is_heard(control.mouse_entered) else 0
	if control is BaseButton:
		uses |= 0 if control.disabled else Use.CLICK
	elif control is Slider:
		uses |= Use.SLIDE if control.editable else 0
	elif control is LineEdit or control is TextEdit:
		uses |= Use.TYPE if control.editable else 0
	elif control is ScrollContainer:
		var can_scroll: bool = (
			control.get_v_scroll_bar().visible or control.get_h_scroll_bar().visible
		)
		uses |= Use.SCROLL if can_scroll else 0
	if _is_heard(control.gui_input):
		uses |= Use.CLICK | Use.CUSTOM
	if control.get_script():
		uses |= Use.CLICK | Use.CUSTOM if _overrides(control, "_gui_input") else 0
		uses |= Use.DRAG if _overrides(control, "_get_drag_data") else 0
		uses |= Use.DROP if _overrides(control, "_can_drop_data") else 0
	return uses


func _add_collider(collider: Node) -> void:
	var is_pickable: bool = collider.get(
		"input_pickable" if collider is Node2D else "input_ray_pickable"
	)
	if not is_pickable or not collider.collision_layer or not collider.can_process():
		return
	var uses := Use.HOVER if _is_heard(collider.mouse_entered) else 0
	# Many games note what is hovered, and read the click elsewhere.
	if uses or _is_heard(collider.input_event) or _overrides(collider, "_input_event"):
		var shapes := collider.get_children().filter(_is_a_shape)
		var point = _screen.point_of(shapes[0] if shapes else collider)
		if point != null and _screen.is_open_at(point):
			_add(collider, uses | Use.CLICK | Use.CUSTOM, point)


func _add_sights(census: _Census) -> void:
	var last := found.size() + MOST_SIGHTS
	var known := found.map(func(each): return each.node.owner if each.node.owner else each.node)
	for alike: Dictionary in census.scenes.values():
		for node: Node in alike:
			if node not in census.colliders or node in known or not node.can_process():
				break
			if found.size() < last and _add(node, Use.DROP, _screen.point_of(node)):
				if _alike[found[-1].names[0]].size() > 2:
					break


func _add_items(list: Control) -> void:
	var is_tabs := list is TabBar
	for index in mini(list.tab_count if is_tabs else list.item_count, MOST_ALIKE):
		if not (list.is_tab_disabled(index) if is_tabs else list.is_item_disabled(index)):
			var part: Rect2 = list.get_tab_rect(index) if is_tabs else list.get_item_rect(index)
			part.position.y -= 0.0 if is_tabs else list.get_v_scroll_bar().value
			var text: String = list.get_tab_title(index) if is_tabs else list.get_item_text(index)
			_add(list, Use.CLICK, _screen.way_to(list, part), text)


func _add_rows(tree: Tree) -> void:
	var row := tree.get_root()
	for _count in MOST_ALIKE:
		if row == null:
			return
		_add(tree, Use.CLICK, _screen.way_to(tree, tree.get_item_area_rect(row)), row.get_text(0))
		row = row.get_next_visible()


func _add_menu(menu: PopupMenu) -> void:
	for index in mini(menu.item_count, MOST_ALIKE):
		if not (menu.is_item_disabled(index) or menu.is_item_separator(index)):
			if _add(menu, Use.CLICK, Vector2(menu.position), menu.get_item_text(index)):
				found[-1].item = index


# Returns whether it took the target.
func _add(node: Node, uses: int, point: Variant, text := "") -> bool:
	if point == null:
		return false
	var target := UncheeseTarget.new()
	target.names = _Names.quoted(text) if text.strip_edges() else _Names.of_thing(node)
	var alike: Array = _alike.get_or_add(target.names[0], [])
	if alike.size() >= MOST_ALIKE:
		return false
	target.node = node
	target.uses = uses | (Use.DRAG if uses & Use.CUSTOM and _may_follow_the_pointer(node) else 0)
	target.point = point
	target.span = _screen.rect_of(node) if node is Control and not text else Rect2(point, Vector2())
	alike.append(target)
	found.append(target)
	return true


# A name keeps its numbers only where they tell it from another, since a price or a count changes.
func _name_all() -> void:
	var counts := {}
	var needs_numbers := {}
	for target in found:
		if target.names != _alike[target.names[0]][0].names:
			needs_numbers[target.names[0]] = true
	for target in found:
		var name := target.names[int(target.names[0] in needs_numbers)]
		counts[name] = counts.get(name, 0) + 1
		target.name = name if counts[name] == 1 else "%s %d" % [name, counts[name]]


static func _may_follow_the_pointer(node: Node) -> bool:
	var scene := node if node.scene_file_path or node.owner == null else node.owner
	var key := [node.get_script(), scene.get_script(), scene.scene_file_path]
	if key not in _may_follow:
		var source := _Sources.of_branch(scene)
		for each in node.get_signal_connection_list(
			"gui_input" if node is Control else "input_event"
		):
			source += _Sources.of(each.callable.get_object()) if each.callable.get_object() else ""
		source += "" if node is Control else _Sources.above(scene)  # a level moves its things
		_may_follow[key] = _follows.search(source) != null
	return _may_follow[key]


# Whether one of the game's scripts listens. The engine's own controls listen to each other.
static func _is_heard(source: Signal) -> bool:
	for connection: Dictionary in source.get_connections():
		var listener: Object = connection.callable.get_object()
		if is_instance_valid(listener) and (listener is Script or listener.get_script()):
			return true
	return false


static func _overrides(node: Node, method: StringName) -> bool:
	return node.get_script() != null and node.has_method(method)


static func _is_a_shape(node: Node) -> bool:
	return node is CollisionShape2D or node is CollisionShape3D
