using System;
using System.Collections.Generic;

/// <summary>A duel with an ogre, who is meant to land a few blows on any hero.</summary>
public class Duel
{
    public static readonly string[] Moves = { "STRIKE", "BASH", "SWAP", "DODGE" };

    const int BashCooldown = 6;
    const int StunTurns = 4;

    uint dice;
    Shield shield = new Shield();

    public int HeroHp = 30;
    public int OgreHp = 32;
    public int Stunned;
    public bool TwoHanded;

    public Duel(int seed) { dice = (uint)seed; }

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
            OgreHp -= TwoHanded ? Roll(8, 10) : Roll(2, 4);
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

    public string Save() => string.Join(" ", dice, shield.Cooldown, HeroHp, OgreHp, Stunned, TwoHanded ? 1 : 0);

    public void Load(string saved)
    {
        long[] numbers = Array.ConvertAll(saved.Split(' '), long.Parse);
        dice = (uint)numbers[0];
        shield.Cooldown = (int)numbers[1];
        HeroHp = (int)numbers[2];
        OgreHp = (int)numbers[3];
        Stunned = (int)numbers[4];
        TwoHanded = numbers[5] == 1;
    }

    void OgreTurn(bool dodged)
    {
        if (Stunned > 0) Stunned--;
        else if (Roll(1, 10) <= (dodged ? 4 : 9)) HeroHp -= Roll(4, 8);
    }

    int Roll(int least, int most)
    {
        dice = unchecked(dice * 1664525 + 1013904223);
        return least + (int)(dice >> 16) % (most - least + 1);
    }

    class Shield { public int Cooldown; }
}
