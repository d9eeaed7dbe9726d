extends Node


class Dice:
	func randomize() -> int:
		return 6

	func is_on_screen() -> String:
		return "mine"

	func request(items: Array[int]) -> int:
		return items.size()


class Loaded:
	extends Dice

	func randomize() -> int:
		return super.randomize() + 1


var own := {}
var roll := 0
var is_level_alike := false
var lines := "one
randomize()"
var sets := [{"dice": RandomNumberGenerator.new()}]


func _ready() -> void:
	var dice := Loaded.new()
	var face := dice.randomize()
	var word := dice.is_on_screen()
	own = {"face": face, "word": word, "again": dice.is_on_screen(), "items": dice.request([1])}
	if (int)(1.5) != 2 != false: $"../Calls".sets[0].dice.randomize()
	roll = sets[0].dice.randi()
	var timer := get_parent().get_tree().create_timer(0.0)
	var left := timer.time_left
	assert(left == 0.0)
	seed(7)
	var first := randi()
	seed(7)
	RandomNumberGenerator.new().randomize()
	is_level_alike = first == randi()
