#nullable enable
using System;
using System.Collections.Generic;
using Keel;

namespace EightCrowns
{
    /// <summary>A day of war: the state machine decides what each army does, and this does it.</summary>
    [DependsOn(typeof(Economy))]
    internal sealed class War : WorldSubsystem, IOnDay, IOnCommand
    {
        private const int ScoutingRange = 400, TargetsConsidered = 6, BattleDays = 25, MusterDays = 100, FewestMen = 50;

        private readonly Realm realm;
        private readonly Armies armies;
        private readonly Route route = new();
        private readonly Reach inRange = new();
        private readonly uint[] owned;
        private readonly Dictionary<uint, int> defenders = new(256);
        private Army[] roll = new Army[256];
        private uint[] ids = new uint[256];

        public War(Realm realm) =>
            (this.realm, armies, owned) = (realm, realm.Armies, new uint[realm.Map.ProvinceCount]);

        public void OnDay(in Tick tick)
        {
            Decide();
            int count = armies.Population.Count;
            if (count == 0)
            {
                return;
            }
            if (count > roll.Length)
            {
                (roll, ids) = (new Army[count * 2], new uint[count * 2]);
            }
            Span<Army> all = roll.AsSpan(0, count);
            armies.Population.Agents.GetRows(ids);
            Read(all);
            for (int index = 0; index < count; index++)
            {
                Act(ref all[index], armies.Population.GetState(ids[index]));
            }
            Fight(all);
            Write(all);

            int fallen = 0;
            for (int index = 0; index < count; index++)
            {
                if (all[index].Men < FewestMen)
                {
                    ids[fallen++] = ids[index];
                }
            }
            armies.Population.Despawn(ids.AsSpan(0, fallen));
        }

        public void OnCommand(in Command command)
        {
            // The army may have fallen since the order was given.
            if (Order.TryRead(command, OrderKind.MoveArmy, out Order order)
                && armies.Country.TryGet(order.Subject, out uint country)
                && realm.Map.TryGetProvince(order.Target, out _)
                && realm.PlayerOf(country) == command.Stamp.Player)
            {
                armies.Goal.Set(order.Subject, order.Target);
                armies.Progress.Set(order.Subject, Fixed.Zero);
                armies.Population.SendEvent(order.Subject, armies.Ordered);
            }
        }

        private static int Kills(in Army army) => army.Men > 0 ? (army.Attack * army.Men).FloorToInt() / BattleDays : 0;

        private void Decide()
        {
            armies.Host.Gather(armies.Province, realm.Provinces.Owner);
            armies.AtHome.Compute(Operation.IsEqual, armies.Host, armies.Country);
            armies.Marching.Compute(Operation.IsLess, 0, armies.Goal);
            armies.Strength.Compute(Operation.Divide, armies.Men, armies.FullMen);
            armies.Population.Step();
        }

        private void Read(Span<Army> all)
        {
            armies.Country.Read(Numbers.Field(all, ref all[0].Country));
            armies.Province.Read(Numbers.Field(all, ref all[0].Province));
            armies.Goal.Read(Numbers.Field(all, ref all[0].Goal));
            armies.Men.Read(Numbers.Field(all, ref all[0].Men));
            armies.FullMen.Read(Numbers.Field(all, ref all[0].FullMen));
            armies.Attack.Read(Numbers.Field(all, ref all[0].Attack));
            armies.Speed.Read(Numbers.Field(all, ref all[0].Speed));
            armies.Progress.Read(Numbers.Field(all, ref all[0].Progress));
        }

        private void Write(Span<Army> all)
        {
            armies.Province.Write(Numbers.Field(all, ref all[0].Province));
            armies.Goal.Write(Numbers.Field(all, ref all[0].Goal));
            armies.Men.Write(Numbers.Field(all, ref all[0].Men));
            armies.Progress.Write(Numbers.Field(all, ref all[0].Progress));
        }

        private void Act(ref Army army, uint state)
        {
            if (state == armies.Plan && realm.PlayerOf(army.Country) == 0)
            {
                army.Goal = ChooseTarget(army);
            }
            else if (state == armies.March)
            {
                March(ref army);
            }
            else if (state == armies.Siege)
            {
                army.Men -= realm.Map.GetProvince(army.Province).Development;
            }
            else if (state == armies.Conquer)
            {
                realm.Map.SetProvince(army.Province, ProvinceField.Owner, army.Country);
            }
            else if (state == armies.Retreat)
            {
                army.Goal = ChooseRefuge(army);
                army.Men = army.Goal == 0 ? 0 : army.Men;
                March(ref army);
            }
            else if (state == armies.Muster)
            {
                (army.Goal, army.Progress) = (0, 0);
                army.Men = Math.Min(army.Men + (army.FullMen / MusterDays), army.FullMen);
            }
        }

        // One of the nearest foreign provinces, or with none in range the furthest of the army's own.
        private uint ChooseTarget(in Army army)
        {
            realm.Map.Paths.FindRange(
                new PathRequest(army.Province, profile: realm.ByLand) { MaxCost = ScoutingRange }, inRange);
            Span<uint> targets = stackalloc uint[TargetsConsidered];
            int found = 0;
            for (int index = 0; index < inRange.Count && found < targets.Length; index++)
            {
                if (realm.Map.GetProvince(inRange.Provinces[index]).Owner != army.Country)
                {
                    targets[found++] = inRange.Provinces[index];
                }
            }
            return found == 0 ? inRange.Provinces[inRange.Count - 1] : targets[World.Random.Between(0, found - 1)];
        }

        // The nearest province of the army's country, or 0 if it has none.
        private uint ChooseRefuge(in Army army)
        {
            int count = realm.Map.GetProvincesOf(army.Country, owned);
            var request = new PathRequest(army.Province, profile: realm.ByLand);
            return count > 0
                && realm.Map.Paths.FindNearest(request, owned.AsSpan(0, count), route) ? route.Result.Goal : 0;
        }

        // Asks for the route anew each day, and the cache answers.
        private void March(ref Army army)
        {
            bool hasRoute = realm.Map.Paths.Find(new PathRequest(army.Province, army.Goal, realm.ByLand), route);
            army.Progress += army.Speed;
            if (route.Provinces.Length > 1 && army.Progress >= route.LegCosts[1])
            {
                army.Progress -= route.LegCosts[1];
                army.Province = route.Provinces[1];
            }
            if (!hasRoute || army.Province == army.Goal)
            {
                (army.Goal, army.Progress) = (0, 0);
            }
        }

        // In each province, the first army in the table fights every later one of another country.
        private void Fight(Span<Army> all)
        {
            defenders.Clear();
            for (int index = 0; index < all.Length; index++)
            {
                ref Army army = ref all[index];
                defenders.TryAdd(army.Province, index);
                ref Army defender = ref all[defenders[army.Province]];
                if (defender.Country != army.Country)
                {
                    (army.Men, defender.Men) = (army.Men - Kills(defender), defender.Men - Kills(army));
                }
            }
        }

        // The day's working copy of one row.
        private struct Army
        {
            public uint Country, Province, Goal;
            public int Men, FullMen;
            public Fixed Attack, Speed, Progress;
        }
    }
}
