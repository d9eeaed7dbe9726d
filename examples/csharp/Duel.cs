using System;
using System.Collections.Generic;

/// <summary>A duel with an ogre, who is meant to land a few blows on any hero.</summary>
public class Duel
{
    public static readonly string[] Moves = { "STRIKE", "BASH", "SWAP", "DODGE" };

    const int BashCooldown = 6;
    const int StunTurns = 4;

    readonly Random dice;
    Shield shield = new Shield();

    public int HeroHp = 30;
    public int OgreHp = 32;
    public int Stunned;
    public bool TwoHanded;

    public Duel(int seed) { dice = new Random(seed); }

    public bool Over => HeroHp <= 0 || OgreHp <= 0;

    public IEnumerable<string> Allowed()
    {
        return Array.FindAll(Moves, move => move != "BASH" || (!TwoHanded && shield.Cooldown == 0));
    }

    public void Play(string move)
    {
        shield.Cooldown = Math.Max(0, shield.Cooldown - 1);
        if (move == "STRIKE")
        {
            OgreHp -= TwoHanded ? dice.Next(8, 11) : dice.Next(2, 5);
        }
        else if (move == "BASH")
        {
            Stunned = StunTurns;
            shield.Cooldown = BashCooldown;
        }
        else if (move == "SWAP")
        {
            TwoHanded = !TwoHanded;
            if (!TwoHanded) shield = new Shield();
        }
        if (!Over) OgreTurn(dodged: move == "DODGE");
    }

    void OgreTurn(bool dodged)
    {
        if (Stunned > 0) Stunned--;
        else if (dice.NextDouble() < (dodged ? 0.4 : 0.9)) HeroHp -= dice.Next(4, 9);
    }

    class Shield { public int Cooldown; }
}
