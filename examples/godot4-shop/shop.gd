extends Control
# A stall with two planted faults: an error after "Continue", and gold from nothing.

const ITEM := preload("res://item.tscn")
const PRICES := {"Sword": 8, "Cloak": 4}

var _paid := {}  # for each kind of thing, which the trader pays back


func _ready() -> void:
	_show()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("pause"):
		_set_paused(true)


func _on_buy_pressed(item: String) -> void:
	Purse.gold -= PRICES[item]
	Purse.bag.append(item)
	_paid[item] = PRICES[item]
	_show()


func _on_hero_given(item: String) -> void:
	if Purse.worn:
		Purse.bag.append(Purse.worn)
	Purse.worn = item  # the fault: it stays in the bag too
	_show()


func _on_trader_given(item: String) -> void:
	Purse.gold += _paid[item]  # the fault: what was paid is not saved
	Purse.bag.erase(item)
	_show()


func _on_save_and_leave_pressed() -> void:
	Purse.save()
	_set_paused(false)
	get_tree().change_scene_to_file("res://title.tscn")


func _set_paused(is_paused: bool) -> void:
	get_tree().paused = is_paused
	%PauseMenu.visible = is_paused


func _show() -> void:
	%Gold.text = "Gold: %d" % Purse.gold
	%Worn.text = "%s wears: %s" % [Purse.hero if Purse.hero else "The hero", Purse.worn]
	for item: String in PRICES:
		get_node("Wares/" + item).disabled = Purse.gold < PRICES[item]
	for old in %Bag.get_children():
		old.queue_free()
	for item: String in Purse.bag.slice(0, 8):
		var label: Label = ITEM.instantiate()
		label.text = item
		%Bag.add_child(label)
