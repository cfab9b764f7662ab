#nullable enable
using System;
using System.Collections.Generic;

namespace Keel.Bench.Crowns
{
    [Flags]
    internal enum Buildings : byte
    {
        None = 0,
        Market = 1,
        Mine = 2,
        Castle = 4,
        Barracks = 8,
    }

    [Flags]
    internal enum Ties : byte
    {
        None = 0,
        Enemy = 1,
        Access = 2,
        Neighbour = 4,
        // A country's own land, and free land.
        Open = 8,
        MayEnter = Enemy | Access | Open,
    }

    internal enum Law : byte
    {
        Custom,
        HeavyTaxes,
        Conscription,
        StandingArmy,
        TownCharters,
    }

    internal enum Stance : byte
    {
        Rest,
        March,
        Siege,
        Retreat,
    }

    // Provinces, countries and armies count from 1, and 0 is none. Times are days since the start.
    internal struct Province
    {
        public int Owner, Controller, Development, MoveCost, FirstArmy, ConqueredUntil;
        public float Yield, Siege, X, Y;
        public Buildings Buildings, Project;
        public bool HasCrown, IsMountains;
    }

    internal struct Army
    {
        // Those in one province form a list. A free slot has no country.
        public int Country, Id, Place, NextHere, Goal, Men, FullMen;
        public float Progress, Speed;
        public Stance Stance;
        // The provinces still to enter, the next one last.
        public List<int> Way;
    }

    internal sealed class Country
    {
        public readonly List<int> Provinces = new(), Armies = new(), Enemies = new(), Neighbours = new();
        // One of each for every other country. Wars and truces count in months.
        public readonly Ties[] Ties;
        public readonly int[] Opinions, WarsSince, TrucesUntil;
        public int Crowns, NextReform, ConcessionsUntil, QuarantineUntil, UnitMen;
        public float Gold = 150, Balance, UnitAttack, UnitSpeed, UnitCost;
        public Law Law;

        public Country(int id, int slots)
        {
            (Ties, Opinions, WarsSince, TrucesUntil) = (new Ties[slots], new int[slots], new int[slots], new int[slots]);
            Ties[0] = Ties[id] = Bench.Crowns.Ties.Open;
        }
    }
}
