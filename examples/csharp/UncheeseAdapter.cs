using System.Collections.Generic;
using Uncheese;

class UncheeseAdapter : Adapter, ISnapshots
{
    Duel duel;

    static void Main() => Bridge.Serve(new UncheeseAdapter());

    public override IEnumerable<string> Actions => Duel.Moves;
    public override void Reset(int seed, Values setup) => duel = new Duel(seed);
    public override void Step(string action, Values args) => duel.Play(action);
    public override IEnumerable<string> Legal() => duel.Allowed();
    public override bool Done() => duel.Over;
    public string Save() => duel.Save();
    public void Load(string snapshot) => duel.Load(snapshot);

    public override object State() => new
    {
        hero = new { hp = duel.HeroHp, two_handed = duel.TwoHanded },
        ogre = new { hp = duel.OgreHp, stunned = duel.Stunned },
    };
}
