#nullable enable
using Keel;

namespace EightCrowns
{
    internal sealed class ProvinceColumns
    {
        public readonly TableColumn Owner, Development, Yield, Tax;

        public ProvinceColumns(Table table)
        {
            Owner = table.FindColumn(nameof(Owner));
            Development = table.FindColumn(nameof(Development));
            Yield = table.AddColumn(nameof(Yield), ColumnType.Fixed);
            Tax = table.AddColumn(nameof(Tax), ColumnType.Fixed);
        }
    }

    internal sealed class CountryColumns
    {
        public readonly TableColumn Gold, TaxRate, Income, Upkeep, Unit, Armies, Player;

        public CountryColumns(Table table)
        {
            Gold = table.AddColumn(nameof(Gold), ColumnType.Fixed);
            TaxRate = table.AddColumn(nameof(TaxRate), ColumnType.Fixed);
            Income = table.AddColumn(nameof(Income), ColumnType.Fixed);
            Upkeep = table.AddColumn(nameof(Upkeep), ColumnType.Fixed);
            Unit = table.AddColumn(nameof(Unit), ColumnType.Being);
            Armies = table.AddColumn(nameof(Armies), ColumnType.Int32);
            Player = table.AddColumn(nameof(Player), ColumnType.Int64);
        }
    }

    /// <summary>The armies: agents of one state machine, with columns of the game's own beside its signals.</summary>
    internal sealed class Armies
    {
        public readonly Population Population;
        public readonly TableColumn Country, Province, Goal, Host, Unit, Men, FullMen, Attack, Speed, Progress;
        public readonly TableColumn Strength, Marching, AtHome;
        public readonly uint Plan, March, Siege, Conquer, Retreat, Muster, Ordered;

        public Armies(Population population)
        {
            using StateMachine machine = population.GetMachine();
            Population = population;
            Ordered = Population.FindEvent(nameof(Ordered));
            Plan = machine.FindState(nameof(Plan));
            March = machine.FindState(nameof(March));
            Siege = machine.FindState(nameof(Siege));
            Conquer = machine.FindState(nameof(Conquer));
            Retreat = machine.FindState(nameof(Retreat));
            Muster = machine.FindState(nameof(Muster));

            Table table = Population.Agents;
            Country = table.AddColumn(nameof(Country), ColumnType.Row);
            Province = table.AddColumn(nameof(Province), ColumnType.Row);
            Goal = table.AddColumn(nameof(Goal), ColumnType.Row);
            Host = table.AddColumn(nameof(Host), ColumnType.Int32);
            Unit = table.AddColumn(nameof(Unit), ColumnType.Being);
            Men = table.AddColumn(nameof(Men), ColumnType.Int32);
            FullMen = table.AddColumn(nameof(FullMen), ColumnType.Int32);
            Attack = table.AddColumn(nameof(Attack), ColumnType.Fixed);
            Speed = table.AddColumn(nameof(Speed), ColumnType.Fixed);
            Progress = table.AddColumn(nameof(Progress), ColumnType.Fixed);
            Strength = table.FindColumn(nameof(Strength));
            Marching = table.FindColumn(nameof(Marching));
            AtHome = table.FindColumn(nameof(AtHome));
        }
    }
}
